# shellcheck shell=bash
# What the five examples share. Each takes a file of events, one JSON object to
# a line, and has a few of its own. STATEUP_STORE picks the store.
set -euo pipefail

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export STATEUP_STORE=${STATEUP_STORE:-$scratch/store}
# A tenant for this run, so that a shared store's other states are safe.
tenant=example-$$-$RANDOM
events=${1:-$scratch/events}

# In a checkout, build stateup if it is not installed.
if ! command -v stateup >/dev/null; then
  (cd "$(dirname "${BASH_SOURCE[0]}")/../.." && go build -o "$scratch/bin/" .)
  PATH=$scratch/bin:$PATH
fi

# sample: standard input is the events, unless a file was given.
sample() { cat >"$scratch/events"; }

# updates FILTER: turns the events into updates with jq. Its `key` makes outside
# text a plain key, by doubling a leading $. A bad event ends the run.
updates() { jq -cn 'def key: tostring | if startswith("$") then "$" + . else . end; inputs | '"$1" "$events"; }

# in_parallel COMMAND...: four writers share the lines of standard input, and
# run the command with each line as its last argument.
in_parallel() {
  local writer line writers=()
  cat >"$scratch/lines"
  for writer in 0 1 2 3; do
    awk "NR % 4 == $writer" "$scratch/lines" | while IFS= read -r line; do "$@" "$line"; done &
    writers+=($!)
  done
  for writer in "${writers[@]}"; do wait "$writer"; done
}
