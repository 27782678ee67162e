package cmd

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/stateup/stateup/apply"
	"github.com/stateup/stateup/apply/history"
	"github.com/stateup/stateup/apply/txn"
)

type undoOptions struct {
	request txn.UndoRequest
	dryRun  bool
}

func newUndo(s *session) *cobra.Command {
	var o undoOptions
	verb := &cobra.Command{
		Use:   "undo STATE [N | N-M]...",
		Short: "Take updates out of a tracked state, and keep all that came after",
		Long: `Make a tracked state what it would be had some updates never been sent: by default
those of the last commit. Later updates are replayed, so their counts stay right.
If one of them would then not do what its caller was told, nothing is written and
that is exit 3. An undo is itself an update, and can be undone.`,
		Example: `  stateup track state.json
  stateup value.set state.json history null --label on_rating
  stateup undo state.json --label on_rating -n
  stateup undo state.json 1`,
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: s.completeState,
		RunE:              s.runs(func(args []string) error { return runUndo(s, &o, args) }),
	}
	verb.Flags().Var(labelFlag(&o.request.Label), "label", "undo every update with this label")
	verb.Flags().BoolVar(&o.request.Force, "force", false, "go ahead even if later updates depend on these")
	verb.Flags().BoolVarP(&o.dryRun, "dry-run", "n", false, "only print what would change")
	return verb
}

func runUndo(s *session, o *undoOptions, args []string) (err error) {
	for _, arg := range args[1:] {
		updates, err := history.ParseRange(arg)
		if err != nil {
			return usageError("%w", err)
		}
		o.request.Updates = append(o.request.Updates, updates)
	}
	if o.request.OwnLabel, err = labelOrDefault(""); err != nil {
		return err
	}
	l, err := s.locateStored("undo", args[0])
	if err != nil {
		return err
	}
	var result txn.UndoResult
	if o.dryRun {
		result, err = s.handle(l).PreviewUndo(s.ctx(), o.request)
	} else {
		result, err = s.handle(l).Undo(s.ctx(), o.request)
		s.endWrite(result.Outcome, "the undo was committed")
	}
	switch {
	case errors.Is(err, history.ErrNothingToUndo):
		return statusError{err, exitNo}
	case err != nil && !errors.Is(err, txn.ErrConflict):
		return err
	}
	for _, conflict := range result.Conflicts {
		if err := s.log.Warn(apply.Warning{Message: describeConflict(conflict)}); err != nil {
			return err
		}
	}
	if err != nil {
		return statusError{conflictError(result), exitNo}
	}
	return s.printChanges(result.Changes)
}

func describeConflict(conflict history.Conflict) string {
	switch {
	case conflict.Update == 0:
		return conflict.Problem
	case conflict.Label == "":
		return fmt.Sprintf("#%d %s", conflict.Update, conflict.Problem)
	default:
		return fmt.Sprintf("#%d (%s) %s", conflict.Update, strings.Trim(conflict.Label, "()"), conflict.Problem)
	}
}

func conflictError(result txn.UndoResult) error {
	broken := "a later update"
	if result.Conflicting > 1 {
		broken = fmt.Sprintf("%d later updates", result.Conflicting)
	}
	const advice = "undo them together, or add --force"
	return fmt.Errorf("undoing %s would break %s, so nothing was written; %s", result.Updates, broken, advice)
}
