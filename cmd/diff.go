package cmd

import (
	"github.com/spf13/cobra"

	"github.com/stateup/stateup/apply"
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
	older, err := s.locate(args[0])
	if err != nil {
		return err
	}
	newer, err := s.locate(args[1])
	if err != nil {
		return err
	}
	return s.view(older, func(from *apply.State) error {
		return s.view(newer, func(to *apply.State) error { return printDiff(s, o, from, to) })
	})
}

func printDiff(s *session, o *diffOptions, from, to *apply.State) error {
	s.log.showProgress("comparing")
	update, changes, err := apply.Diff(from, to)
	switch {
	case err != nil:
	case o.explain:
		err = s.printChanges(s.stdout, changes)
	default:
		err = s.printValue(update, false)
	}
	if err == nil && o.exitCode && len(changes) > 0 {
		return errNo
	}
	return err
}
