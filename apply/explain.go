package apply

import (
	"fmt"
	"slices"
	"strings"

	"github.com/stateup/stateup/apply/internal/number"
	tree "github.com/stateup/stateup/apply/internal/oldtree"
	"github.com/stateup/stateup/apply/internal/syntax"
)

// ChangeKind says what a Change tells of.
type ChangeKind uint8

// The kinds of change.
const (
	ValueChanged    ChangeKind = iota // Old became New
	DeadlineChanged                   // Old and New are times
	Skipped                           // the condition was not true of Old, so its document was skipped
	Expired                           // Old had passed its deadline; there is no source
)

// Change is one event, for people. Old, New and Argument are JSON, clipped if
// long, and empty where there is no value.
type Change struct {
	Place
	Kind               ChangeKind
	Old, New, Argument string
}

// show is preview for a Change: a clipped container also gives its length.
func show(n *tree.Node) string {
	if n == nil {
		return ""
	}
	text := preview(n)
	if n.Is(tree.Container) && strings.HasSuffix(text, "…") {
		return fmt.Sprintf("%s (%d items)", text, n.Len())
	}
	return text
}

// observation is the target before a change. It is zero if nobody asked.
type observation struct {
	wanted   bool
	node     *tree.Node
	revision uint32
	shown    string
	below    string // the value at the explained path, if that lies below
}

func (e *engine) observe() observation {
	if e.explain == nil || !e.onExplainedPath() {
		return observation{}
	}
	before := observation{wanted: true, node: e.target(), shown: show(e.target())}
	if before.below = e.showBelow(); before.node != nil {
		before.revision = before.node.Revision()
	}
	return before
}

// record reports how the target differs from before, if it does.
func (e *engine) record(before observation) {
	if !before.wanted {
		return
	}
	target := e.target()
	if target == before.node && (target == nil || target.Revision() == before.revision) {
		return
	}
	// Clipped values may look alike and yet differ.
	shown := show(target)
	if shown != before.shown || len(shown) > syntax.ClipLength {
		e.addChange(ValueChanged, before.shown, shown)
	}
	// And they may hide the very value that was asked about.
	if below := e.showBelow(); below != before.below && max(len(shown), len(before.shown)) > syntax.ClipLength {
		e.addChange(ValueChanged, before.below, below)
		e.report.Changes[len(e.report.Changes)-1].Path = e.explain
	}
}

func (e *engine) showBelow() string {
	if len(e.path) > len(e.explain) {
		return ""
	}
	return show(descend(e.state.root, e.explain))
}

func (e *engine) addChange(kind ChangeKind, before, after string) {
	change := Change{Place: e.place(), Kind: kind, Old: before, New: after}
	if change.Command != "" {
		change.Argument = preview(tree.New(e.value(e.at)))
	}
	e.report.Changes = append(e.report.Changes, change)
}

// onExplainedPath reports whether the target is at, above or below the path asked for.
func (e *engine) onExplainedPath() bool {
	for i, key := range e.explain[:min(len(e.explain), len(e.path)-1)] {
		s := e.path[i+1]
		if s.index < 0 && key != s.key {
			return false
		}
		if s.index >= 0 {
			if !number.IsInteger(key) {
				return false
			}
			if index := number.Parse(key).Index(); index != s.index && index+e.path[i].node.Len() != s.index {
				return false
			}
		}
	}
	return true
}

// explainSkip reports the condition being checked, which was not true, if its
// document names the path asked for.
func (e *engine) explainSkip(target *tree.Node) {
	condition := e.path
	e.path = slices.Clone(condition[:1])
	reached := e.reaches(0)
	if e.path = condition; reached {
		e.addChange(Skipped, show(target), "")
	}
}

// reaches reports whether the update object i has anything on the explained path.
func (e *engine) reaches(i int) bool {
	if len(e.path) > len(e.explain) || e.members[i].holds&isObject == 0 {
		return true
	}
	for child := range e.children(i) {
		if !e.members[child].role.isPlain() {
			return true
		}
		_ = e.enterMember(child) // it need not be a place that can be written
		reached := e.onExplainedPath() && e.reaches(child)
		if e.leave(); reached {
			return true
		}
	}
	return false
}

func (e *engine) explainExpired() {
	expired := e.state.deadlines.expired
	if e.state.deadlines.expired = nil; e.explain == nil {
		return
	}
	for _, member := range expired {
		if shared := min(len(member.path), len(e.explain)); slices.Equal(member.path[:shared], e.explain[:shared]) {
			e.report.Changes = append(e.report.Changes, Change{Place: Place{Path: member.path}, Kind: Expired, Old: show(member.node)})
		}
	}
}
