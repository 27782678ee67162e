package history

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/stateup/stateup/apply"
	"github.com/stateup/stateup/apply/internal/number"
	"github.com/stateup/stateup/apply/internal/syntax"
)

// outcome is what the caller of one update is told.
type outcome struct {
	isSkipped bool
	failure   error
	warnings  map[failedCommand]warnings
	popped    []apply.Value
}

// failedCommand tells a document's warnings apart. It leaves out indices, since an
// undo may move an element without changing what happens to it.
type failedCommand struct{ command, keys string }

type warnings struct {
	count int
	last  apply.Warning
}

// observe applies one document, and returns its changes too if they are wanted.
func observe(state *apply.State, documents []apply.Document, wantsChanges bool) (outcome, []apply.Change) {
	var result outcome
	report, err := state.Apply(documents, apply.Options{
		Explain:   wantsChanges,
		OnWarning: result.addWarning,
		OnPop:     func(value apply.Value) { result.popped = append(result.popped, value) },
	})
	result.isSkipped, result.failure = report.Skipped > 0, err
	return result, report.Changes
}

func (o *outcome) addWarning(warning apply.Warning) {
	if o.warnings == nil {
		o.warnings = map[failedCommand]warnings{}
	}
	keys := slices.DeleteFunc(slices.Clone(warning.Path), number.IsInteger)
	key := failedCommand{warning.Command, keys.String()}
	o.warnings[key] = warnings{o.warnings[key].count + 1, warning}
}

func (o outcome) wasApplied() bool { return !o.isSkipped && o.failure == nil }

// breaks says how o goes against what the caller was told, or returns "". was is
// the outcome under earlier undos: what they were forced to break is not held
// against this one.
func (o outcome) breaks(told, was outcome) string {
	if told.wasApplied() && was.wasApplied() {
		if o.isSkipped {
			return "would be skipped"
		}
		if o.failure != nil {
			return "would fail: " + failureText(o.failure)
		}
	}
	if !o.popsAs(told) && !o.popsAs(was) {
		return fmt.Sprintf("would pop %s, but popped %s", o.describePops(), told.describePops())
	}
	if !told.wasApplied() || !was.wasApplied() {
		return ""
	}
	var problems []string
	for key, now := range o.warnings {
		if now.count > max(told.warnings[key].count, was.warnings[key].count) {
			problems = append(problems, fmt.Sprintf("would fail: %s: %s", now.last.Path, now.last.Message))
		}
	}
	if len(problems) == 0 {
		return ""
	}
	return slices.Min(problems)
}

func failureText(err error) string {
	if patch, ok := errors.AsType[*apply.PatchError](err); ok {
		return fmt.Sprintf("%s: %s", patch.Path, patch.Message)
	}
	return err.Error()
}

func (o outcome) popsAs(other outcome) bool {
	return slices.EqualFunc(o.popped, other.popped, apply.Value.Equal)
}

func (o outcome) describePops() string {
	if len(o.popped) == 0 {
		return "nothing"
	}
	texts := make([]string, len(o.popped))
	for i, value := range o.popped {
		texts[i] = value.String()
	}
	return syntax.Clip(strings.Join(texts, ", "))
}

// touchedDifference says where changes that were computed on one state touch a place
// that is not the same in another, or returns "".
func touchedDifference(changes []apply.Change, one, other *apply.State) string {
	for _, change := range changes {
		if change.Kind != apply.Expired && !isSameAt(change, one, other) {
			return fmt.Sprintf("wrote to %s, which the undo changes", change.Path)
		}
	}
	return ""
}

func isSameAt(change apply.Change, one, other *apply.State) bool {
	path := change.Path
	if change.Kind == apply.DeadlineChanged {
		oneDeadline, _ := one.Deadline(path)
		otherDeadline, _ := other.Deadline(path)
		if !oneDeadline.Equal(otherDeadline) {
			return false
		}
	}
	a, b := one.Get(nil), other.Get(nil)
	for i := range path {
		if a.Kind() != b.Kind() {
			return false
		}
		// An index says which element is meant only if that is the same in both.
		isList := a.Kind() == apply.List
		a, b = a.Get(path[i:i+1]), b.Get(path[i:i+1])
		if isList {
			break
		}
	}
	return a.Kind() == b.Kind() && (a.Kind() == apply.Missing || a.Equal(b))
}
