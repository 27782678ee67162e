// Package diff finds the edits that turn one value into another, and writes
// them as an update.
//
// What must remain true: applied to the old value, the update gives the new one
// with no warning, whatever the keys look like and however lists were aligned.
// A poor alignment may only make the update longer.
package diff

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"time"

	"github.com/stateup/stateup/apply/internal/engine"
	"github.com/stateup/stateup/apply/internal/expiry"
	"github.com/stateup/stateup/apply/internal/keypath"
	"github.com/stateup/stateup/apply/internal/number"
	"github.com/stateup/stateup/apply/internal/syntax"
	"github.com/stateup/stateup/apply/internal/tree"
	"github.com/stateup/stateup/apply/internal/update"
)

// Side is one of the two things to compare.
type Side struct {
	Value     tree.Value
	Deadlines *expiry.Deadlines // of a whole state; nil to leave deadlines alone
}

// Options adjust Compare.
type Options struct {
	// At is where both values are, in the state that the update is for.
	At keypath.Path
	// Exact tells 1 from 1.0. Without it, a number is also the same as what a
	// program that has only doubles, such as jq 1.6, prints for it.
	Exact bool
	// WholeValues leaves the values in changes unclipped.
	WholeValues bool
}

// Difference is how two values differ.
type Difference struct {
	// Changes tell of it for people. There are none if the values differ only in
	// layout, key order or spelling.
	Changes []engine.Change

	edits        []edit
	rootIsObject bool
}

// edit is one command. Edits apply in order.
type edit struct {
	path     keypath.Path
	command  string
	argument string
	// mayBePlain allows a value to be set without naming the command.
	mayBePlain bool
}

// Compare returns how from differs from to.
func Compare(from, to Side, options Options) (Difference, error) {
	d := differ{startDepth: len(options.At), path: options.At.Clone(), exact: options.Exact, wholeValues: options.WholeValues}
	d.rootIsObject = len(options.At) > 0 || from.Value.Is(tree.Object)
	d.compare(place{from.Value, deadlineTreeOf(from.Deadlines)}, place{to.Value, deadlineTreeOf(to.Deadlines)})
	for _, e := range d.edits {
		if depth := len(e.path) + 1; depth > update.MaxDepth || syntax.DeeperThan(e.argument, update.MaxDepth-depth) {
			return Difference{}, fmt.Errorf("the difference is nested deeper than an update's limit of %d levels", update.MaxDepth)
		}
	}
	return d.Difference, nil
}

// place is a value, and the deadlines at and below it.
type place struct {
	tree.Value
	deadlines *deadlineTree // nil if there are none
}

type deadlineTree struct {
	at      time.Time
	members map[string]*deadlineTree
}

func deadlineTreeOf(deadlines *expiry.Deadlines) *deadlineTree {
	if deadlines == nil || deadlines.Next().IsZero() {
		return nil
	}
	root := new(deadlineTree)
	for path, at := range deadlines.All {
		t := root
		for _, key := range path {
			if t.members == nil {
				t.members = map[string]*deadlineTree{}
			}
			if t.members[key] == nil {
				t.members[key] = new(deadlineTree)
			}
			t = t.members[key]
		}
		t.at = at
	}
	return root
}

func (t *deadlineTree) member(key string) *deadlineTree {
	if t == nil {
		return nil
	}
	return t.members[key]
}

func (t *deadlineTree) own() time.Time {
	if t == nil {
		return time.Time{}
	}
	return t.at
}

func (t *deadlineTree) hasBelow() bool { return t != nil && len(t.members) > 0 }

type differ struct {
	// startDepth is that of the value asked about, which is never merely passed on.
	startDepth int
	Difference
	path        keypath.Path
	exact       bool
	wholeValues bool
}

func (d *differ) compareMember(key string, before, after place) {
	d.path = append(d.path, key)
	d.compare(before, after)
	d.path = d.path[:len(d.path)-1]
}

func (d *differ) compare(before, after place) {
	kind := after.Kind()
	opens := before.Kind() == kind && len(d.path) < update.MaxDepth-1
	switch {
	case before.deadlines == nil && after.deadlines == nil && tree.SameText(before.Value, after.Value):
		return
	case kind == tree.Missing:
		if before.Kind() != tree.Missing {
			d.edit("$value.delete", "true")
			d.noteValues(before.Value, after.Value)
		}
		return
	case opens && kind == tree.Object:
		d.compareObjects(before, after)
	case opens && kind == tree.List:
		d.compareLists(before.Value, after.Value)
	case d.equal(before.Value, after.Value) && !before.deadlines.hasBelow() && !after.deadlines.hasBelow():
	default:
		d.set(after.Value)
		d.noteValues(before.Value, after.Value)
		if after.deadlines.hasBelow() { // setting it cleared the old ones
			d.compareObjects(place{Value: after.Value}, after)
		}
	}
	d.compareDeadlines(before.deadlines.own(), after.deadlines.own())
}

func (d *differ) equal(a, b tree.Value) bool {
	if d.exact {
		return tree.Identical(a, b)
	}
	if a.Is(tree.Number) && b.Is(tree.Null) { // which is how jq and JavaScript print NaN
		return a.Number().IsNaN() && len(d.path) > d.startDepth
	}
	return tree.Equal(a, b) || a.Is(tree.Number) && b.Is(tree.Number) && isRounded(a.Number(), b.Number())
}

// isRounded reports whether after is before, read as a double and printed in the fewest digits.
func isRounded(before, after number.Number) bool {
	double := max(-math.MaxFloat64, min(before.Float64(), math.MaxFloat64))
	if after.Form == number.Float {
		return after.Float64() == double
	}
	return after.String() == strconv.FormatFloat(double, 'f', -1, 64)
}

func (d *differ) compareDeadlines(before, after time.Time) {
	if before.Equal(after) {
		return
	}
	d.edit("$ttl.set", cmp.Or(engine.ShowDeadline(after), "null"))
	d.note(engine.Change{Kind: engine.DeadlineChanged, Old: engine.ShowDeadline(before), New: engine.ShowDeadline(after)})
}

func (d *differ) compareObjects(before, after place) {
	var olds, news []tree.Entry
	if before.deadlines.hasBelow() || after.deadlines.hasBelow() {
		olds, news = tree.Entries(before.Value), tree.Entries(after.Value)
	} else {
		_, olds, news = tree.Unlike(before.Value, after.Value)
	}
	// A member that is the same at the same place needs no looking up.
	var keys []string
	seen := map[string]bool{}
	for _, sides := range [][2][]tree.Entry{{news, olds}, {olds, news}} {
		for i, entry := range sides[0] {
			isSame := i < len(sides[1]) && entry.Key == sides[1][i].Key && tree.SameText(entry.Value, sides[1][i].Value)
			isTimed := before.deadlines.member(entry.Key) != nil || after.deadlines.member(entry.Key) != nil
			if (!isSame || isTimed) && !seen[entry.Key] {
				seen[entry.Key] = true
				keys = append(keys, entry.Key)
			}
		}
	}
	before.Value, after.Value = before.ForLookups(), after.ForLookups()
	for _, key := range keys {
		d.compareMember(key, place{before.Child(key), before.deadlines.member(key)}, place{after.Child(key), after.deadlines.member(key)})
	}
}

func (d *differ) edit(command, argument string) {
	d.edits = append(d.edits, edit{path: d.path.Clone(), command: command, argument: argument})
}

func (d *differ) set(value tree.Value) {
	text := value.String()
	d.edit("$value.set", text)
	d.edits[len(d.edits)-1].mayBePlain = !value.Is(tree.Object) && engine.Vocabulary.CommandIn(text) == ""
}

func (d *differ) note(change engine.Change) {
	change.Place = engine.Place{InState: true, Path: d.path.Clone()}
	d.Changes = append(d.Changes, change)
}

func (d *differ) noteValues(before, after tree.Value) {
	d.note(engine.Change{Old: d.show(before), New: d.show(after), OldKind: before.Kind(), NewKind: after.Kind()})
}

func (d *differ) show(value tree.Value) string {
	if d.wholeValues && value.Kind() != tree.Missing {
		return value.String()
	}
	return engine.Show(value)
}
