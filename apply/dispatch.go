package apply

import (
	"errors"

	tree "github.com/stateup/stateup/apply/internal/oldtree"
)

// runCommand applies the command i of the update object parent, by its row in the table.
func (e *engine) runCommand(parent, i int) {
	row := &commands[e.members[i].command]
	err := e.readArgument(row, i)
	switch {
	case err != nil:
	case row.alone && !e.standsAlone(parent, i):
		err = errors.New("may stand only beside conditions; is one of them mistyped?")
	case e.explain == nil || row.nested || row.phase == last: // the last two explain their own changes
		err = e.execute(row)
	default:
		before := e.observe()
		err = e.execute(row)
		e.record(before)
	}
	if err != nil {
		e.warn(err)
	}
}

func (e *engine) readArgument(row *Command, i int) error {
	if e.argument = tree.Literal(e.value(i)); !row.operand.accepts(&e.argument) {
		return badArgument(row, &e.argument)
	}
	return nil
}

func (e *engine) standsAlone(parent, i int) bool {
	for sibling := range e.children(parent) {
		if sibling != i && !e.onlyConditions(sibling) {
			return false
		}
	}
	return true
}

// execute runs a command whose argument is good, by its row's rules for the target.
func (e *engine) execute(row *Command) error {
	target := e.target()
	switch {
	case target.Is(row.targets):
		e.spend(len(e.argument.Raw()))
		return row.run(e, target, &e.argument)
	case target != nil:
		return needs(kindNames(row.targets), target)
	}
	switch row.ifMissing {
	case doNothing:
	case fail:
		return needs(kindNames(row.targets), nil)
	case setArgument:
		e.put(e.argument.Raw())
	case runAnyway:
		return row.run(e, nil, &e.argument)
	default:
		// It joins the state only on success: a failure creates nothing.
		target = tree.New(string(row.ifMissing))
		if err := row.run(e, target, &e.argument); err != nil {
			return err
		}
		e.attach(target)
		e.spend(len(e.argument.Raw()))
	}
	return nil
}
