package engine

import (
	"fmt"

	"github.com/stateup/stateup/apply/internal/expiry"
	"github.com/stateup/stateup/apply/internal/number"
	"github.com/stateup/stateup/apply/internal/tree"
	"github.com/stateup/stateup/apply/internal/update"
)

// update applies an update object to the target. Its conditions have been met.
func (r *run) update(object update.Member) {
	switch {
	case !object.Has(update.HoldsCommand):
		r.mergeData(object)
	case !object.Has(update.HoldsReordered):
		r.applyMembers(object)
	default:
		for _, current := range [...]phase{runsFirst, runsInOrder, runsLast} {
			for member := range object.Children() {
				if phaseOf(member) == current {
					r.applyMember(object, member)
				}
			}
		}
	}
}

func phaseOf(member update.Member) phase {
	if member.Role() == update.Command {
		return commands[member.Word()].phase
	}
	return runsInOrder
}

func (r *run) applyMembers(object update.Member) {
	for member := range object.Children() {
		r.applyMember(object, member)
	}
}

func (r *run) applyMember(object, member update.Member) {
	switch role := member.Role(); {
	case r.stopped() || onlyConditions(member):
	case role == update.Command:
		r.runCommand(object, member)
	case role == update.UnknownCommand:
		r.warn(member, explainUnknown(member))
	default:
		r.applyKey(member)
	}
}

// applyKey applies a member whose key names a place in the state.
func (r *run) applyKey(member update.Member) {
	err := r.at.enter(member.Key(), member)
	switch {
	case err != nil:
		r.warn(member, err)
	case member.Has(update.IsOutlined):
		r.update(member)
	case member.Has(update.MisplacedCommand):
		r.warn(member, fmt.Errorf("the list %w", misplacedCommand(member)))
	default:
		r.replace(member, member.Value())
	}
	r.at.leave()
}

func explainUnknown(member update.Member) error {
	if member.Key() == expiry.Key {
		return expiry.ErrReserved
	}
	return Vocabulary.ExplainUnknown(member.Key())
}

// onlyConditions reports whether a member is a condition, or a branch of nothing else.
func onlyConditions(member update.Member) bool {
	role := member.Role()
	return role.IsCondition() || role.IsPlain() && member.Has(update.HoldsCommand) && !member.Has(update.HoldsWrite)
}

// mergeData applies an update object that holds no command.
func (r *run) mergeData(object update.Member) {
	switch target := r.at.target(); {
	case target.Is(tree.Object) || target.Is(tree.List) && hasOnlyIndices(object):
		r.applyMembers(object)
	case r.at.atRoot():
		err := needs("an object to merge into", target.Value())
		r.warn(object, fmt.Errorf("plain data %w; to replace the whole state, use $value.set", err))
	default:
		r.rebuild(object, r.applyMembers)
	}
}

func hasOnlyIndices(object update.Member) bool {
	hasAny := false
	for member := range object.Children() {
		if member.IsLabel() {
			continue
		}
		if !number.IsInteger(member.Key()) {
			return false
		}
		hasAny = true
	}
	return hasAny
}

// rebuild replaces the target by an empty object, and has fill apply object to
// that. For --explain, all of it is one change.
func (r *run) rebuild(object update.Member, fill func(update.Member)) {
	before := r.observe(false)
	wasExplaining := r.explaining
	r.explaining = false
	_ = r.at.put(tree.Literal("{}")) // it has no reserved key
	fill(object)
	r.explaining = wasExplaining
	r.explainChange(object, before)
}

// replace overwrites the target, and records the change for --explain. The
// value is not an object, so it has no reserved key.
func (r *run) replace(member update.Member, value tree.Value) {
	before := r.observe(false)
	_ = r.at.put(value)
	r.explainChange(member, before)
}

// removeTarget deletes the target, and records the change for --explain.
func (r *run) removeTarget(member update.Member) {
	before := r.observe(false)
	r.at.remove()
	r.explainChange(member, before)
}

func (r *run) applyToEach(object update.Member) {
	query, _ := equalities(object)
	r.at.target().Visit(query, func(member *tree.Node, index int) bool {
		if r.explaining && index == tree.AskForIndex { // it may be gone when it is told of
			index = member.Index()
		}
		r.at.enterMember(member, index)
		if r.check(object, false) == met {
			r.update(object)
		}
		r.at.leave()
		return !r.stopped()
	})
}

func (r *run) mergeInto(element *tree.Node, data tree.Value, arg argument) {
	wasExplaining := r.explaining
	r.explaining = false
	r.at.enterMember(element, tree.AskForIndex)
	r.mergeData(update.Data(data, arg.member))
	r.at.leave()
	r.explaining = wasExplaining
}
