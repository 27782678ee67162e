package cmd

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"time"

	"github.com/spf13/cobra"

	"github.com/stateup/stateup/apply"
	"github.com/stateup/stateup/apply/txn"
)

type getOptions struct {
	raw, watch, lines bool
	fallback          apply.Value
	wait              time.Duration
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
  stateup get state.json tags --lines -r
  stateup get state.json 'interest.{{word}}' --arg word=node.js --default 0`,
	}, 1, func(r reading) error { return runGet(s, &o, r) })
	verb.Flags().BoolVarP(&o.raw, "raw", "r", false, "print a string bare")
	verb.Flags().BoolVar(&o.lines, "lines", false, "print a list's elements one a line")
	verb.Flags().BoolVarP(&o.watch, "watch", "w", false, "print again at each change; a missing value is null")
	verb.Flags().Var(parsed{kind: "JSON", set: func(text string) (err error) {
		o.fallback, err = parseInline("JSON", text)
		return err
	}}, "default", "print this if the value, or the file, is missing")
	addWaitFlag(verb, &o.wait)
	return verb
}

func runGet(s *session, o *getOptions, r reading) error {
	switch {
	case o.watch && o.wait > 0:
		return usageError("--watch never ends, so it has nothing to --wait for")
	case o.watch && o.lines:
		return usageError("--watch prints a line for each change, so it cannot go with --lines")
	case o.watch && s.at != nil:
		return usageError("--watch cannot go with --at, as the past does not change")
	case o.watch:
		return watch(s, o, r)
	case o.wait > 0:
		return getPatiently(s, o, r)
	}
	err := s.show(r.location, func(state *apply.State) ([]byte, error) {
		value, err := r.value(state)
		if statusOf(err) == exitNo && o.fallback.Exists() {
			return o.format(s, r, o.fallback)
		}
		if err != nil {
			return nil, err
		}
		return o.format(s, r, value)
	})
	// On a first run there is no file yet, and that is what a default is for.
	if r.kind == inFile && errors.Is(err, fs.ErrNotExist) && o.fallback.Exists() {
		return o.printFallback(s, r)
	}
	return err
}

// getPatiently prints the value as soon as there is one.
func getPatiently(s *session, o *getOptions, r reading) error {
	var text []byte
	var missing error
	err := s.await(r.location, o.wait, func(source *txn.Source) (done bool, err error) {
		missing = nil
		text, err = s.describe(source, func(state *apply.State) ([]byte, error) {
			value, err := r.value(state)
			if err != nil {
				return nil, err
			}
			return o.format(s, r, value)
		})
		if statusOf(err) == exitNo {
			missing = err
			return false, nil
		}
		return err == nil, err
	})
	switch {
	case err != nil:
		return err
	case missing == nil:
		return s.print(text)
	case o.fallback.Exists():
		return o.printFallback(s, r)
	}
	return missing
}

// format returns the text that get prints for a value.
func (o *getOptions) format(s *session, r reading, value apply.Value) ([]byte, error) {
	if !o.lines {
		return s.format(value, o.raw)
	}
	if value.Kind() != apply.List {
		return nil, r.failed("get --lines", fmt.Errorf("needs a list, found %s", value.Kind()))
	}
	return s.formatLines(value, o.raw), nil
}

func (o *getOptions) printFallback(s *session, r reading) error {
	text, err := o.format(s, r, o.fallback)
	if err != nil {
		return err
	}
	return s.print(text)
}

// watcher is get --watch.
type watcher struct {
	*session
	*getOptions
	reading
	state *txn.Handle
	shown []byte // the last line printed
	// complaint is the last warning, if the state has been unreadable since.
	complaint string
}

func watch(s *session, o *getOptions, r reading) error {
	if err := r.checkRereadable("--watch"); err != nil {
		return err
	}
	w := watcher{session: s, getOptions: o, reading: r, state: s.handle(r.location)}
	if o.fallback.Exists() {
		w.state.MustExist = false
	}
	for {
		_, err := w.state.Await(s.ctx(), txn.Forever, w.look)
		if _, isUnreadable := errors.AsType[*txn.UnreadableError](err); !isUnreadable || len(w.shown) == 0 {
			return err
		}
		// It was a state before, so whoever is rewriting it may yet finish.
		if err.Error() != w.complaint {
			w.complaint = err.Error()
			if err := s.log.Warn(apply.Warning{Message: w.complaint + "; still watching"}); err != nil {
				return err
			}
		}
	}
}

// look prints the value if it has changed. A watcher is never done.
func (w *watcher) look() (done bool, err error) {
	line, err := w.describe(&w.state.Source, func(state *apply.State) ([]byte, error) {
		value, err := w.find(state)
		if err != nil {
			return nil, err
		}
		if !value.Exists() {
			value = w.fallback
		}
		return w.session.format(value, w.raw)
	})
	w.log.StopProgress()
	if err != nil {
		return false, err
	}
	w.complaint = ""
	w.state.MustExist = false // it was there, so its going is a change and no mistake
	if bytes.Equal(line, w.shown) {
		return false, nil
	}
	w.shown = line
	return false, w.print(line)
}
