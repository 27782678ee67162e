package engine

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/stateup/stateup/apply/internal/expiry"
	"github.com/stateup/stateup/apply/internal/keypath"
	"github.com/stateup/stateup/apply/internal/number"
	"github.com/stateup/stateup/apply/internal/syntax"
	"github.com/stateup/stateup/apply/internal/tree"
	"github.com/stateup/stateup/apply/internal/update"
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
	OldKind, NewKind   tree.Kind
	// InPlace marks a command that changed what is in a list or object. Under
	// Options.WholeValues, Old and New are then empty.
	InPlace bool
}

// Show returns a value for a Change. A clipped container also gives its length.
func Show(v tree.Value) string {
	if v.Kind() == tree.Missing {
		return ""
	}
	text := v.Preview()
	if v.Is(tree.Container) && strings.HasSuffix(text, "…") {
		return text + " (" + countMembers(v) + ")"
	}
	return text
}

func countMembers(container tree.Value) string {
	noun := "item"
	if container.Is(tree.Object) {
		noun = "member"
	}
	if container.Len() != 1 {
		noun += "s"
	}
	return strconv.Itoa(container.Len()) + " " + noun
}

// ShowDeadline returns a deadline for a Change.
func ShowDeadline(at time.Time) string {
	if at.IsZero() {
		return ""
	}
	return expiry.Quote(at)
}

// shown is a value as it was at one time.
type shown struct {
	text string
	kind tree.Kind
}

func (r *run) show(v tree.Value) shown {
	if r.options.WholeValues && v.Kind() != tree.Missing {
		return shown{v.String(), v.Kind()}
	}
	return shown{Show(v), v.Kind()}
}

func valueChange(before, after shown) Change {
	return Change{Kind: ValueChanged, Old: before.text, New: after.text, OldKind: before.kind, NewKind: after.kind}
}

// observation is the target before a change.
type observation struct {
	revision int
	inPlace  bool
	target   shown
	below    shown // the value at the explained path, if that lies below
}

// observe returns nil if nobody asked about the target.
func (r *run) observe(inPlace bool) *observation {
	if !r.wantsExplanation() {
		return nil
	}
	return &observation{r.at.tree.Revision(), inPlace, r.showTarget(inPlace), r.showBelow()}
}

func (r *run) showTarget(inPlace bool) shown {
	if inPlace && r.options.WholeValues { // each append would cost the whole list
		return shown{kind: r.at.target().Kind()}
	}
	return r.show(r.at.target().Value())
}

func (r *run) showBelow() shown {
	if r.at.depth() >= len(r.options.ExplainAt) {
		return shown{}
	}
	return r.show(r.at.tree.Root().Value().Descend(r.options.ExplainAt))
}

// explainChange reports how the target differs from before, if it does.
func (r *run) explainChange(member update.Member, before *observation) {
	if before == nil || r.at.tree.Revision() == before.revision {
		return
	}
	after := r.showTarget(before.inPlace)
	// Values that are not shown whole may look alike and yet differ.
	isPartial := before.inPlace
	if !r.options.WholeValues {
		isPartial = max(len(after.text), len(before.target.text)) > syntax.ClipLength
	}
	if after != before.target || isPartial {
		change := valueChange(before.target, after)
		change.InPlace = before.inPlace
		r.addChange(member, change)
	}
	// And they may hide the very value that was asked about.
	if below := r.showBelow(); isPartial && below != before.below {
		change := r.describe(member, valueChange(before.below, below))
		change.Path = r.options.ExplainAt.Clone()
		r.emit(change)
	}
}

// describe adds to a change the member that made it.
func (r *run) describe(member update.Member, change Change) Change {
	change.Place = r.place(member)
	switch {
	case change.Command == "":
	case r.options.WholeValues:
		change.Argument = member.Value().String()
	default:
		change.Argument = member.Value().Preview()
	}
	return change
}

func (r *run) addChange(member update.Member, change Change) { r.emit(r.describe(member, change)) }

func (r *run) emit(change Change) {
	if r.options.OnChange != nil {
		r.options.OnChange(change)
	} else if r.mayKeepEvent() {
		r.report.Changes = append(r.report.Changes, change)
	}
}

// wantsExplanation reports whether the target is at, above or below a path that was asked about.
func (r *run) wantsExplanation() bool {
	if !r.explaining {
		return false
	}
	steps := r.at.steps
	for i, key := range r.options.ExplainAt[:min(len(r.options.ExplainAt), r.at.depth())] {
		if !steps[i+1].isCalled(key, steps[i].node) {
			return false
		}
	}
	return true
}

// isCalled reports whether key names this step from parent.
func (s step) isCalled(key string, parent *tree.Node) bool {
	if !s.isElement() {
		return key == s.key
	}
	if !number.IsInteger(key) {
		return false
	}
	index := number.Parse(key).Index()
	return index == s.position() || index+parent.Len() == s.position()
}

// explainSkip reports a condition that was not true, if its document names the path asked about.
func (r *run) explainSkip(condition update.Member, found tree.Value) {
	atCondition := r.at.steps
	r.at.steps = slices.Clone(atCondition[:1])
	isNamed := r.reachesExplainedPath(update.Root(r.document))
	r.at.steps = atCondition
	if isNamed {
		r.addChange(condition, Change{Kind: Skipped, Old: Show(found), OldKind: found.Kind()})
	}
}

func (r *run) reachesExplainedPath(object update.Member) bool {
	if r.at.depth() >= len(r.options.ExplainAt) || !object.Has(update.IsOutlined) {
		return true
	}
	for member := range object.Children() {
		if member.IsLabel() {
			continue
		}
		if !member.Role().IsPlain() {
			return true
		}
		_ = r.at.enter(member.Key(), member) // it need not be a place that can be written
		reaches := r.wantsExplanation() && r.reachesExplainedPath(member)
		r.at.leave()
		if reaches {
			return true
		}
	}
	return false
}

func (r *run) explainExpired() {
	for _, member := range r.at.deadlines.TakeExpired() {
		if r.explaining && keypath.Overlap(member.Path, r.options.ExplainAt) {
			old := r.show(member.Value)
			r.emit(Change{Place: Place{InState: true, Path: member.Path}, Kind: Expired, Old: old.text, OldKind: old.kind})
		}
	}
}
