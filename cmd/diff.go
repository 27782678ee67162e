package cmd

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/stateup/stateup/apply"
	"github.com/stateup/stateup/apply/txn"
)

type diffOptions struct{ explain, exitCode bool }

func newDiff(s *session) *cobra.Command {
	var o diffOptions
	verb := &cobra.Command{
		Use:   "diff OLD [NEW]",
		Short: "Print the update that turns OLD into NEW",
		Long: `Print the update that turns the state OLD into the state NEW, deadlines included.
Layout, key order and spelling are no difference; 1 and 1.0 are. With --at, it
compares one tracked state as it was with how it is now.`,
		Example: `  stateup diff /dev/null state.json
  stateup diff /dev/null state.json --explain`,
		Args:              func(verb *cobra.Command, args []string) error { return checkDiffArguments(s, verb, args) },
		ValidArgsFunction: s.completeState,
		RunE:              s.runs(func(args []string) error { return runDiff(s, &o, args) }),
	}
	verb.Flags().BoolVar(&o.explain, "explain", false, "print a line for each change, for people")
	verb.Flags().BoolVar(&o.exitCode, "exit-code", false, "exit 3 if the states differ")
	s.addAtFlag(verb)
	return verb
}

func checkDiffArguments(s *session, verb *cobra.Command, args []string) error {
	switch {
	case s.at == nil && len(args) == 1:
		return errors.New("give NEW too, or --at to compare a tracked state with its past")
	case s.at != nil && len(args) == 2:
		return errors.New("--at compares one state with its own past, so give only one")
	}
	return between(1, 2)(verb, args)
}

func runDiff(s *session, o *diffOptions, args []string) error {
	older, newer, err := s.sourcesToCompare(args)
	if err != nil {
		return err
	}
	// Nothing is printed until both states are known to have stood still.
	var update []byte
	var changes []apply.Change
	err = older.View(s.ctx(), func(from *apply.State) error {
		if s.at == nil {
			newer.Clock = from.Now // so that a deadline cannot pass between the two
		}
		return newer.View(s.ctx(), func(to *apply.State) (err error) {
			s.log.ShowProgress("comparing")
			update, changes, err = o.compare(s, from, to)
			return err
		})
	})
	if err != nil {
		return err
	}
	if o.explain {
		err = s.printChanges(changes)
	} else {
		err = s.print(update)
	}
	if err == nil && o.exitCode && len(changes) > 0 {
		return errNo
	}
	return err
}

func (s *session) sourcesToCompare(args []string) (older, newer *txn.Source, err error) {
	if s.at != nil {
		l, err := s.locate(args[0])
		if err != nil {
			return nil, nil, err
		}
		older, err = s.pastSource(l)
		return older, &s.handle(l).Source, err
	}
	if args[0] == standardStream && args[1] == standardStream {
		return nil, nil, usageError("standard input can be read only once")
	}
	if older, err = s.sourceToCompare(args[0]); err != nil {
		return nil, nil, err
	}
	newer, err = s.sourceToCompare(args[1])
	return older, newer, err
}

func (s *session) sourceToCompare(arg string) (*txn.Source, error) {
	l, err := s.locate(arg)
	if err != nil {
		return nil, err
	}
	return s.sourceToCopy(l)
}

// compare returns the changes and, unless only they are wanted, the update's text.
func (o *diffOptions) compare(s *session, from, to *apply.State) ([]byte, []apply.Change, error) {
	difference, err := apply.Diff(from, to)
	if err != nil || o.explain {
		return nil, difference.Changes, err
	}
	text, err := s.format(difference.Update(), false)
	return text, difference.Changes, err
}
