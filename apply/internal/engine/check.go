package engine

import (
	"errors"
	"slices"

	"github.com/stateup/stateup/apply/internal/tree"
	"github.com/stateup/stateup/apply/internal/update"
)

// verdict is the answer of conditions. Only met lets anything be written.
type verdict uint8

const (
	notMet verdict = iota
	met
	undecided // a warning has been given
)

// errAlreadyWarned is how a condition says that one inside it could not be decided.
var errAlreadyWarned = errors.New("cannot be decided")

// check decides the conditions of an update object, in order, up to the first that is not met.
func (r *run) check(object update.Member, explainSkip bool) verdict {
	if !object.Has(update.HoldsCondition) {
		return met
	}
	for member := range object.Children() {
		answer := met
		switch role := member.Role(); {
		case role.IsCondition():
			target := r.conditionTarget(object, member)
			answer = r.decide(member, target)
			if answer != met && explainSkip {
				r.explainSkip(member, target.Value())
			}
		case role.IsPlain() && member.Has(update.HoldsCondition):
			_ = r.at.enter(member.Key(), member) // a place that cannot be written is just missing
			answer = r.check(member, explainSkip)
			r.at.leave()
		}
		if answer != met {
			return answer
		}
	}
	return met
}

// conditionTarget returns the target or, if that is missing, the default that stands beside the condition.
func (r *run) conditionTarget(object, condition update.Member) *tree.Node {
	target := r.at.target()
	if target != nil || commands[condition.Word()].ifMissing.does == runsWithNil {
		return target
	}
	if value := defaultIn(object); value.Kind() != tree.Missing {
		return r.at.tree.New(value)
	}
	return nil
}

func (r *run) decide(condition update.Member, target *tree.Node) verdict {
	holds, err := r.test(condition, target)
	switch {
	case errors.Is(err, errAlreadyWarned):
		return undecided
	case err != nil:
		r.warn(condition, err)
		return undecided
	case holds:
		return met
	}
	return notMet
}

func (r *run) test(condition update.Member, target *tree.Node) (bool, error) {
	if condition.Role() == update.UnknownCondition {
		return false, explainUnknown(condition)
	}
	row := &commands[condition.Word()]
	arg := argument{condition.Value(), condition}
	switch {
	case !row.operand.accepts(arg.Value):
		return false, badArgument(row, arg.Value)
	case row.nested && condition.Has(update.HoldsWrite):
		return false, errors.New(`needs only conditions in its argument, as in {"id": {"$if.eq": 2}}`)
	case target == nil && row.ifMissing.does != runsWithNil:
		return row.ifMissing.does == answersTrue, nil
	}
	return row.test(r, target, arg)
}

func (r *run) anyMeets(list *tree.Node, conditions update.Member) (bool, error) {
	query, isAll := equalities(conditions)
	if isAll {
		return list.Contains(query), nil
	}
	// The list may be a default, which is not in the state.
	actual := r.at.target()
	r.at.here().node = list
	answer := notMet
	list.Visit(query, func(element *tree.Node, index int) bool {
		r.at.enterMember(element, index)
		if own := r.check(conditions, false); own != notMet {
			answer = own
		}
		r.at.leave()
		return answer != met
	})
	r.at.here().node = actual
	if answer == undecided {
		return false, errAlreadyWarned
	}
	return answer == met, nil
}

// equalities returns the $if.eq conditions that an object's checking starts with,
// and whether those are all that it has. A member that fails one would be passed
// over without a warning, so an index may pick the others.
func equalities(object update.Member) (query tree.Query, isAll bool) {
	isAll = appendEqualities(&query, nil, object)
	return query, isAll
}

func appendEqualities(query *tree.Query, path []string, object update.Member) (isAll bool) {
	if !object.Has(update.HoldsCondition) {
		return true
	}
	for member := range object.Children() {
		switch role := member.Role(); {
		case role.IsPlain() && member.Has(update.HoldsCondition):
			if !appendEqualities(query, append(slices.Clip(path), member.Key()), member) {
				return false
			}
		case !role.IsCondition():
		case role == update.Condition && commands[member.Word()].Name == "$if.eq" && defaultIn(object).Kind() == tree.Missing:
			*query = append(*query, tree.Match{Path: path, Value: member.Value()})
		default:
			return false
		}
	}
	return true
}

// defaultIn returns the argument of an object's own $value.default, which may be missing.
func defaultIn(object update.Member) tree.Value {
	for member := range object.Children() {
		if phaseOf(member) == runsFirst {
			return member.Value()
		}
	}
	return tree.Value{}
}
