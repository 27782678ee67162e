package cmd

import (
	"github.com/spf13/cobra"

	"github.com/stateup/stateup/apply"
	"github.com/stateup/stateup/apply/txn"
)

type diffOptions struct{ explain, exitCode bool }

func newDiff(s *session) *cobra.Command {
	var o diffOptions
	verb := &cobra.Command{
		Use:   "diff OLD NEW",
		Short: "Print the update that turns OLD into NEW",
		Long: `Print the update that turns the state OLD into the state NEW, deadlines included.
Layout, key order and spelling are no difference; 1 and 1.0 are.`,
		Example: `  stateup diff /dev/null state.json
  stateup diff /dev/null state.json --explain`,
		Args:              between(2, 2),
		ValidArgsFunction: s.completeState,
		RunE:              s.runs(func(args []string) error { return runDiff(s, &o, args) }),
	}
	verb.Flags().BoolVar(&o.explain, "explain", false, "print a line for each change, for people")
	verb.Flags().BoolVar(&o.exitCode, "exit-code", false, "exit 3 if the states differ")
	return verb
}

func runDiff(s *session, o *diffOptions, args []string) error {
	if args[0] == standardStream && args[1] == standardStream {
		return usageError("standard input can be read only once")
	}
	older, err := s.sourceToCompare(args[0])
	if err != nil {
		return err
	}
	newer, err := s.sourceToCompare(args[1])
	if err != nil {
		return err
	}
	// Nothing is printed until both states are known to have stood still.
	var update []byte
	var changes []apply.Change
	err = older.View(s.ctx(), func(from *apply.State) error {
		newer.Clock = from.Now // so that a deadline cannot pass between the two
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
