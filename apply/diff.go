package apply

import (
	"fmt"
	"slices"
	"strconv"

	tree "github.com/stateup/stateup/apply/internal/oldtree"
	"github.com/stateup/stateup/apply/internal/syntax"
)

// Diff returns the update that turns one state into another, deadlines
// included, and the same as changes for people. There are none if the states
// differ only in layout, key order or spelling. 1 and 1.0 do differ.
func Diff(from, to *State) (update Value, changes []Change, err error) {
	d := differ{from: from, to: to, timed: map[*tree.Node]bool{}}
	for _, state := range []*State{from, to} {
		for _, deadline := range state.deadlines.list {
			for node := deadline.node; node != nil && !d.timed[node]; node = node.Parent() {
				d.timed[node] = true
			}
		}
	}
	switch {
	case d.place(from.root, to.root):
	case from.root.Is(tree.Object):
		d.text = []byte("{}")
	default: // where {} would fail
		d.text = []byte(`{"$if.exists":true}`)
	}
	text := syntax.AsString(d.text)
	if syntax.DeeperThan(text, MaxUpdateDepth) {
		return Value{}, nil, fmt.Errorf("the difference is nested deeper than an update's limit of %d levels", MaxUpdateDepth)
	}
	return Value{tree.New(text)}, d.changes, nil
}

// differ writes each member of the update with a comma after it.
type differ struct {
	from, to *State
	timed    map[*tree.Node]bool // what has a deadline at or below it
	path     Path
	text     []byte
	changes  []Change
}

func (d *differ) member(key string, before, after *tree.Node) {
	if !d.timed[before] && !d.timed[after] && (before == after || tree.SameText(before, after)) {
		return
	}
	start := len(d.text)
	d.text, d.path = append(append(d.text, syntax.Quote(EscapeKey(key))...), ':'), append(d.path, key)
	if d.place(before, after) {
		d.text = append(d.text, ',')
	} else {
		d.text = d.text[:start]
	}
	d.path = d.path[:len(d.path)-1]
}

// place writes the update for one place, and reports whether it needs any.
func (d *differ) place(before, after *tree.Node) bool {
	start := len(d.text)
	d.text = append(d.text, '{')
	opens := before.Kind() == after.Kind() && len(d.path) < MaxUpdateDepth
	// Plain data under such a key could pass for a quoting mistake.
	needsCommand := len(d.path) > 0 && lostCommand(d.path[len(d.path)-1]) != ""
	lists := opens && after.Is(tree.List)
	switch {
	case after == nil:
		d.command("$value.delete", "true")
		d.note(ValueChanged, show(before), "")
	case opens && after.Is(tree.Object):
		d.object(before, after)
	case lists && d.list(before, after):
	case !lists && tree.Identical(before, after):
	default:
		d.note(ValueChanged, show(before), show(after))
		if len(d.path) > 0 && !after.Is(tree.Object) && !d.timed[before] && !d.timed[after] && !needsCommand {
			d.text = append(d.text[:start], after.String()...)
			return true
		}
		if d.command("$value.set", after.String()); after.Is(tree.Object) && d.timed[after] {
			d.object(after, after) // only the deadlines differ: from has none for these nodes
		}
	}
	d.deadline(before, after)
	if len(d.text) == start+1 {
		return false
	}
	if needsCommand && opens && after.Is(tree.Container) {
		d.command("$if.exists", "true")
	}
	d.text[len(d.text)-1] = '}'
	return true
}

func (d *differ) deadline(before, after *tree.Node) {
	old, _ := d.from.deadlines.of(before)
	at, expires := d.to.deadlines.of(after)
	if after == nil || at.Equal(old) {
		return
	}
	if d.note(DeadlineChanged, showDeadline(old), showDeadline(at)); expires {
		d.command("$ttl.set", quoteTime(at))
	} else {
		d.command("$ttl.set", "null")
	}
}

func (d *differ) object(before, after *tree.Node) {
	var olds, news []*tree.Node
	if d.timed[before] || d.timed[after] {
		olds, news = before.Members(), after.Members()
	} else {
		_, olds, news = tree.CommonEnds(before, after)
	}
	seen := make(map[string]bool, len(news))
	for _, member := range slices.Concat(news, olds) {
		if key := member.Key(); !seen[key] {
			seen[key] = true
			d.member(key, before.Get(key), after.Get(key))
		}
	}
}

// list writes the few elements that changed, or those appended. It reports
// false, with nothing written, where it is plainer to replace the list.
func (d *differ) list(before, after *tree.Node) bool {
	prefix, olds, news := tree.CommonEnds(before, after)
	if before.Len() != after.Len() {
		for prefix < before.Len() && tree.Identical(before.At(prefix), after.At(prefix)) {
			prefix++
		}
		if prefix == 0 || prefix < before.Len() {
			return false
		}
		added := tree.New("[]")
		for i := prefix; i < after.Len(); i++ {
			added.Append(after.At(i).Clone())
		}
		d.command("$list.extend", added.String())
		d.note(ValueChanged, show(before), show(after))
		return true
	}
	start, noted, changed := len(d.text), len(d.changes), 0
	for i := range news {
		length := len(d.text)
		if d.member(strconv.Itoa(prefix+i), olds[i], news[i]); len(d.text) > length {
			changed++
		}
	}
	if changed > 1 && changed > after.Len()/2 {
		d.text, d.changes = d.text[:start], d.changes[:noted]
		return false
	}
	return true
}

func (d *differ) command(name, argument string) {
	d.text = fmt.Appendf(d.text, "%q:%s,", name, argument)
}

func (d *differ) note(kind ChangeKind, before, after string) {
	d.changes = append(d.changes, Change{Place: Place{Path: d.path.Clone()}, Kind: kind, Old: before, New: after})
}
