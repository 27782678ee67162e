package apply

import (
	"errors"

	tree "github.com/stateup/stateup/apply/internal/oldtree"
)

// verdict is the answer of a condition. Only isTrue lets anything be written:
// what cannot be decided stays so when negated.
type verdict uint8

const (
	isFalse verdict = iota
	isTrue
	undecided // a warning has been given
)

func verdictOf(holds bool) verdict {
	if holds {
		return isTrue
	}
	return isFalse
}

func (e *engine) cannotDecide(err error) verdict {
	e.warn(err)
	return undecided
}

// check decides the conditions of the update object i, in order, up to the
// first that is not true.
func (e *engine) check(i int, explainSkip bool) verdict {
	if e.members[i].holds&holdsCondition == 0 {
		return isTrue
	}
	for child := range e.children(i) {
		answer := isTrue
		switch m := &e.members[child]; {
		case m.role.isCondition():
			target := e.conditionTarget(i, child)
			if answer = e.decide(child, target); answer != isTrue && explainSkip {
				e.explainSkip(target)
			}
		case m.role.isPlain() && m.holds&holdsCondition != 0:
			_ = e.enterMember(child) // a place that cannot be written is just missing
			answer = e.check(child, explainSkip)
			e.leave()
		}
		if answer != isTrue {
			return answer
		}
	}
	return isTrue
}

// conditionTarget returns the target or, if that is missing, the default that
// stands beside condition i.
func (e *engine) conditionTarget(parent, i int) *tree.Node {
	if target := e.target(); target != nil || commands[e.members[i].command].ifMissing == runAnyway {
		return target
	}
	for sibling := range e.children(parent) {
		if m := &e.members[sibling]; m.role == roleCommand && commands[m.command].phase == first {
			return tree.New(e.value(sibling))
		}
	}
	return nil
}

func (e *engine) decide(i int, target *tree.Node) verdict {
	m := &e.members[i]
	if e.at = i; m.role == roleUnknownCondition {
		return e.cannotDecide(explainUnknown(e.key(i)))
	}
	row := &commands[m.command]
	if err := e.readArgument(row, i); err != nil {
		return e.cannotDecide(err)
	}
	switch {
	case row.nested && m.holds&holdsWrite != 0:
		return e.cannotDecide(errors.New(`needs only conditions in its argument, as in {"id": {"$if.eq": 2}}`))
	case target == nil && row.ifMissing != runAnyway:
		return verdictOf(row.ifMissing == "true")
	}
	return row.test(e, target, &e.argument)
}

func not(holds test) test {
	return func(e *engine, target, argument *tree.Node) verdict {
		answer := holds(e, target, argument)
		if answer == undecided {
			return undecided
		}
		return verdictOf(answer == isFalse)
	}
}

func equals(_ *engine, target, argument *tree.Node) verdict {
	return verdictOf(tree.Equal(target, argument))
}

// compares is true if the target's order against the argument is in the range.
func compares(lowest, highest int) test {
	return func(e *engine, target, argument *tree.Node) verdict {
		if !tree.Comparable(target, argument) {
			return e.cannotDecide(needs(describe(argument)+" to compare with", target))
		}
		order := tree.Compare(target, argument)
		return verdictOf(lowest <= order && order <= highest)
	}
}

func exists(_ *engine, target, wanted *tree.Node) verdict {
	return verdictOf((target != nil) == wanted.IsTrue())
}

func has(e *engine, target, argument *tree.Node) verdict {
	switch {
	case target.Is(tree.List):
		return verdictOf(target.Find(argument) != nil)
	case !target.Is(tree.Object):
		return e.cannotDecide(needs(kindNames(tree.Container), target))
	case !argument.Is(tree.String):
		return e.cannotDecide(needs("a string as the key of an object", argument))
	}
	return verdictOf(target.Get(argument.Text()) != nil)
}

func anyMeets(e *engine, target, _ *tree.Node) verdict {
	if !target.Is(tree.List) {
		return e.cannotDecide(needs(kindNames(tree.List), target))
	}
	if part, value := e.soleEquality(e.at); value != nil { // the list's index can answer
		return verdictOf(target.FindBy(part, value) != nil)
	}
	// The target may be a default, which is not in the state.
	here := len(e.path) - 1
	actual, wanted, answer := e.path[here].node, e.at, isFalse
	e.path[here].node = target
	e.eachMember(func() bool {
		if met := e.check(wanted, false); met != isFalse {
			answer = met
		}
		return answer != isTrue
	})
	e.path[here].node = actual
	return answer
}

// soleEquality reads conditions of the form {"$if.eq": v} or {"key": {"$if.eq": v}}.
// For any others, value is nil.
func (e *engine) soleEquality(i int) (part tree.Part, value *tree.Node) {
	size := int(e.members[i].size)
	last := &e.members[i+size-1]
	if size == 3 && e.members[i+1].role.isPlain() && e.members[i+1].size == 2 {
		part = tree.Part{ByKey: true, Key: e.key(i + 1)}
	}
	if size != 2 && !part.ByKey || last.role != roleCondition || commands[last.command].Name != "$if.eq" {
		return part, nil
	}
	return part, tree.New(e.value(i + size - 1))
}
