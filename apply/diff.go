package apply

import (
	"github.com/stateup/stateup/apply/internal/diff"
	"github.com/stateup/stateup/apply/internal/engine"
)

// Difference is how two values differ: its Changes for people, its Update to
// print, and its Document to apply. There are no changes if the values differ
// only in layout, key order or spelling. It aliases nothing.
type Difference = diff.Difference

// Diff returns what turns one state into another, deadlines included. 1 and 1.0 differ.
func Diff(from, to *State) (Difference, error) {
	return diff.Compare(from.diffSide(), to.diffSide(), diff.Options{Exact: true})
}

// DiffWithWholeValues is Diff that leaves the values in its changes unclipped.
func DiffWithWholeValues(from, to *State) (Difference, error) {
	return diff.Compare(from.diffSide(), to.diffSide(), diff.Options{Exact: true, WholeValues: true})
}

func (s *State) diffSide() diff.Side {
	return diff.Side{Value: s.tree.Root().Value(), Deadlines: s.deadlines}
}

// DiffValue returns what turns the value at path into another, and leaves
// deadlines alone. Unless exact, a number that was only respelled, or rounded to
// a double, is no difference; nor is null for a NaN inside the value.
func (s *State) DiffValue(path Path, to Value, exact bool) (Difference, error) {
	from := diff.Side{Value: s.node(path).Value()}
	return diff.Compare(from, diff.Side{Value: engine.Unwrap(to)}, diff.Options{At: path, Exact: exact})
}
