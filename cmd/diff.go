package cmd

import (
	"cmp"
	"sync"

	"github.com/spf13/cobra"

	"github.com/stateup/stateup/apply"
	"github.com/stateup/stateup/apply/store/file"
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
	var states [2]*apply.State
	var failures [2]error
	var opening sync.WaitGroup
	now := s.now()
	for i, arg := range args {
		l, err := s.locate(arg)
		if err != nil {
			return err
		}
		snapshot, err := s.snapshot(l)
		if err != nil {
			return err
		}
		defer snapshot.Close()
		defer opening.Wait()
		opening.Go(func() {
			failures[i] = file.CatchFaults(func() (err error) {
				states[i], err = apply.Open(l.name, snapshot.Bytes, now)
				return err
			})
		})
	}
	s.log.showProgress("comparing")
	if opening.Wait(); failures != [2]error{} {
		return cmp.Or(failures[0], failures[1])
	}
	update, changes, err := apply.Diff(states[0], states[1])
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
