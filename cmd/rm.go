package cmd

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/stateup/stateup/apply/store"
)

func newRm(s *session) *cobra.Command {
	return &cobra.Command{
		Use:   "rm STATE",
		Short: "Delete a state and its history",
		Long: `Delete a state and its history, under the lock, so that no update under way can
bring it back. If there is no such state, that is exit 3.`,
		Example:           "  stateup rm state.json",
		Args:              between(1, 1),
		ValidArgsFunction: s.completeState,
		RunE:              s.runs(func(args []string) error { return runRm(s, args[0]) }),
	}
}

func runRm(s *session, stateArg string) error {
	l, err := s.locate(stateArg)
	if err != nil {
		return err
	}
	if l.kind == inStream {
		return usageError("rm needs a file or a name")
	}
	outcome, err := s.handle(l).Delete(s.ctx())
	s.endWrite(outcome, "the state was deleted")
	if err == nil && outcome == store.NotWritten {
		return statusError{fmt.Errorf("there is no state %s", l.name), exitNo}
	}
	return err
}
