package cmd

import (
	"errors"
	"io"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/stateup/stateup/apply"
	"github.com/stateup/stateup/apply/history"
	"github.com/stateup/stateup/apply/store"
	"github.com/stateup/stateup/cmd/internal/spool"
)

type logOptions struct {
	query  history.Query
	asJSON bool
}

func newLog(s *session) *cobra.Command {
	var o logOptions
	verb := &cobra.Command{
		Use:   "log STATE [PATH]",
		Short: "Print what happened to a tracked state, and who did it",
		Long: `Print what happened at, above or below PATH in a tracked state, oldest first: a
line for each change or warning, with its update's number, time and label.`,
		Example: `  stateup track state.json
  stateup int.add state.json clicks 1 --label on_click
  stateup log state.json clicks -n 5
  stateup log state.json --types --since 2h`,
		Args:              between(1, 2),
		ValidArgsFunction: s.completeStateThenPath,
		RunE:              s.runs(func(args []string) error { return runLog(s, &o, args) }),
	}
	flags := verb.Flags()
	s.addVariableFlags(flags)
	flags.VarP(parsed{kind: "N", set: o.setLast}, "count", "n", "print only the last N lines")
	flags.Var(whenFlag(&o.query.Since), "since", "only what came after this update's number, or from this time or this long ago")
	flags.Var(labelFlag(&o.query.Label), "label", "only the updates with this label")
	flags.BoolVar(&o.query.Warnings, "warnings", false, "only commands that failed")
	flags.BoolVar(&o.query.Types, "types", false, "only values that were replaced by one of another type")
	flags.BoolVar(&o.asJSON, "json", false, "print an object on each line, with whole values")
	return verb
}

func (o *logOptions) setLast(text string) error {
	count, err := strconv.Atoi(text)
	if err != nil || count < 1 {
		return errors.New("it is not a number of lines, from 1")
	}
	o.query.Last = count
	return nil
}

func runLog(s *session, o *logOptions, args []string) error {
	path, err := s.path(argOr(args, 1, "."))
	if err != nil {
		return err
	}
	o.query.Path = path.Keys()
	l, err := s.locateStored("log", args[0])
	if err != nil {
		return err
	}
	lines := &logLines{word: newEventWording(s.stdout).line}
	if o.asJSON {
		lines.word = eventJSON
		o.query.WholeValues = true
	}
	defer lines.Reset()
	if err := s.handle(l).Log(s.ctx(), o.query, lines); err != nil {
		return err
	}
	if err := lines.Err(); err != nil {
		return err
	}
	s.log.StopProgress()
	if lines.IsEmpty() && path.Len() > 0 {
		return checkLogPath(s, reading{l, path})
	}
	_, err = io.Copy(s.stdout, lines.Reader())
	return store.Failed("cannot print", err)
}

// checkLogPath fails if nothing was found because PATH was surely meant in another way.
func checkLogPath(s *session, r reading) error {
	var mistake error
	_ = s.handle(r.location).View(s.ctx(), func(state *apply.State) error { // a state that is broken cannot tell
		_, mistake = r.find(state)
		return nil
	})
	return mistake
}

// logLines holds the log until it is known to be whole. It is a [txn.LogListener].
type logLines struct {
	spool.Spool
	word func(history.Event) string
}

func (l *logLines) Event(event history.Event) { l.Add(l.word(event)) }
