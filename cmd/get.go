package cmd

import (
	"bytes"
	"time"

	"github.com/spf13/cobra"

	"github.com/stateup/stateup/apply"
)

// watchInterval is how often --watch asks whether the state has changed.
const watchInterval = 25 * time.Millisecond

type getOptions struct {
	raw, watch bool
	fallback   apply.Value
}

func newGet(s *session) *cobra.Command {
	var o getOptions
	verb := newReadVerb(s, &cobra.Command{
		Use:   "get STATE [PATH]",
		Short: "Print a value",
		Long: `Print a value as JSON: indented and coloured on a terminal, and on one line
elsewhere. A missing value is exit 3. Queries are jq's job.`,
		Example: `  stateup get state.json interest.golang
  stateup get state.json status --raw
  stateup get state.json 'interest.{{word}}' --arg word=node.js --default 0`,
	}, 1, func(r reading) error { return runGet(s, &o, r) })
	verb.Flags().BoolVarP(&o.raw, "raw", "r", false, "print a string bare")
	verb.Flags().BoolVarP(&o.watch, "watch", "w", false, "print again at each change; a missing value is null")
	verb.Flags().Var(parsed{kind: "JSON", set: func(text string) (err error) {
		o.fallback, err = apply.ParseValue("JSON", text)
		return err
	}}, "default", "print this if the value is missing")
	return verb
}

func runGet(s *session, o *getOptions, r reading) error {
	if o.watch {
		return watch(s, o, r)
	}
	return s.view(r.location, func(state *apply.State) error {
		value, err := r.value(state)
		if err != nil {
			if value = o.fallback; !value.Exists() {
				return err
			}
		}
		return s.printValue(value, o.raw)
	})
}

func watch(s *session, o *getOptions, r reading) error {
	if r.readsOnce() {
		return usageError("--watch needs a regular file or a name")
	}
	s.collectAsUsual()
	var shown []byte
	var seen string
	var deadline time.Time
	var expires bool
	show := func(state *apply.State) error {
		deadline, expires = state.NextDeadline()
		value := state.Get(r.path)
		if !value.Exists() {
			value = o.fallback
		}
		line, err := s.formatCopy(value, o.raw)
		if s.log.progress.stop(); err != nil || bytes.Equal(line, shown) {
			return err
		}
		shown = line
		return s.print(line)
	}
	for ; ; time.Sleep(watchInterval) {
		stamp, err := r.state.Stamp(s.guard.ctx)
		if err == nil && (shown == nil || stamp != seen || expires && !s.now().Before(deadline)) {
			seen, err = stamp, s.view(r.location, show)
		}
		if err != nil {
			return err
		}
		r.missingIsEmpty = true // it was there, so this is a change and no mistake
	}
}
