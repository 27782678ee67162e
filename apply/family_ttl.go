package apply

import (
	"errors"
	"fmt"
	"math"
	"time"

	tree "github.com/stateup/stateup/apply/internal/oldtree"
)

func isDeadline(n *tree.Node) bool {
	_, _, ok := readDeadline(n)
	return ok
}

// readDeadline reads an argument that is either a time, or seconds from now.
func readDeadline(n *tree.Node) (at time.Time, seconds float64, ok bool) {
	if n.Rankable() {
		return at, n.Number().Float64(), true
	}
	if !n.Is(tree.String) {
		return at, 0, false
	}
	if seconds, ok = parseSeconds(n.Text()); ok {
		return at, seconds, true
	}
	at, err := ParseTime(n.Text())
	return at, math.NaN(), err == nil
}

func ttlSet(e *engine, target, argument *tree.Node) error {
	return e.setDeadline(target, argument, true)
}

func ttlDefault(e *engine, target, argument *tree.Node) error {
	return e.setDeadline(target, argument, false)
}

func (e *engine) setDeadline(target, argument *tree.Node, overwrite bool) error {
	at, seconds, _ := readDeadline(argument)
	switch {
	case e.atRoot():
		return errOnRoot
	case e.insideList():
		return errors.New("cannot act inside a list, where places shift; keep such values in an object")
	case seconds >= maxSeconds:
		return fmt.Errorf("needs a duration below 1e9 seconds, found %s; write a point in time as in RFC 3339", preview(argument))
	case !math.IsNaN(seconds):
		at = e.state.now.Add(toDuration(max(0, seconds)))
	}
	deadlines := &e.state.deadlines
	previous, hadOne := deadlines.of(target)
	switch at = at.Truncate(time.Millisecond); {
	case hadOne && !overwrite:
		return nil
	case argument.Is(tree.Null):
		at = time.Time{}
	case !at.After(e.state.now):
		e.deleteTarget()
		return nil
	case at.UTC().Year() > 9999:
		return errors.New("needs a deadline before the year 10000")
	}
	deadlines.set(target, at)
	if !at.Equal(previous) && e.explain != nil && e.onExplainedPath() {
		e.addChange(DeadlineChanged, showDeadline(previous), showDeadline(at))
	}
	return nil
}

func showDeadline(at time.Time) string {
	if at.IsZero() {
		return ""
	}
	return quoteTime(at)
}
