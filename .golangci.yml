version: "2"

linters:
  default: standard
  enable:
    - errorlint
    - gocritic
    - misspell
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usetesting
  settings:
    errcheck:
      exclude-functions:
        # Flush reports the first error.
        - (*bufio.Writer).WriteString
        # These write messages, and a failure to has nowhere to be told.
        - fmt.Fprint
        - fmt.Fprintf
    misspell:
      locale: UK
      ignore-rules: [color]
    usetesting:
      os-mkdir-temp: false
  exclusions:
    rules:
      # Only what was read from is closed this way; writes check their Close.
      - linters: [errcheck]
        source: "defer .*(Close|RemoveAll)\\("

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/stateup/stateup]
