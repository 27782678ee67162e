package cmd

import (
	"fmt"

	"github.com/stateup/stateup/apply"
	"github.com/stateup/stateup/apply/txn"
)

// creates reports whether the command makes its target if that is missing.
func (o *oneCommand) creates() bool {
	return !o.row.IsCondition() && o.row.IfMissing() != "nothing" && o.row.IfMissing() != "fails"
}

// checks returns the mistakes to look for once the state is open.
func (o *oneCommand) checks(path apply.TypedPath, argument verbArgument) []txn.Check {
	checks := []txn.Check{{Before: path.Check}}
	if o.creates() {
		checks = []txn.Check{{Before: path.CheckCreatable}}
	}
	if path.Len() == 0 {
		checks = append(checks, checkStaysContainer())
	}
	if o.setsBareNumber(argument) {
		checks = append(checks, txn.Check{Before: func(state *apply.State) error {
			return checkNotString(path, state, argument.value)
		}})
	}
	return checks
}

// reviewer does for each record what a call without --each does for its one PATH.
// It is nil for the commands that need no look at the state.
func (o *oneCommand) reviewer(open apply.TypedPath, argument verbArgument, usual *apply.Template) reviewer {
	if !o.setsBareNumber(argument) && !o.deletes(argument) {
		return nil
	}
	isDelete := o.deletes(argument)
	return func(state *apply.State, variables apply.Variables) (*apply.Template, error) {
		path, err := open.Fill(variables)
		switch {
		case err != nil:
			return nil, err
		case !isDelete:
			return usual, checkNotString(path, state, argument.value)
		case !path.NamesElement(state):
			return usual, nil
		}
		deletion, err := elementDeletion(path, state, variables)
		if err != nil {
			return nil, err
		}
		return deletion.template()
	}
}

// setsBareNumber reports whether ARG is a number that may have been meant as text.
func (o *oneCommand) setsBareNumber(argument verbArgument) bool {
	return o.row.Name == "$value.set" && argument.value.Kind() == apply.Number && !o.asJSON
}

// deletes reports whether this is value.delete, with an ARG that the command takes.
func (o *oneCommand) deletes(argument verbArgument) bool {
	return o.row.Name == "$value.delete" && (argument.value.String() == "null" || argument.value.String() == "true")
}

// checkStaysContainer refuses a scalar in place of a whole state, which is what
// ".$key" asks for when the variable is unset.
func checkStaysContainer() txn.Check {
	isContainer := func(state *apply.State) bool { return state.Get(apply.Path{}).IsContainer() }
	var wasContainer bool
	return txn.Check{
		Before: func(state *apply.State) error {
			wasContainer = isContainer(state)
			return nil
		},
		After: func(state *apply.State) error {
			if !wasContainer || isContainer(state) {
				return nil
			}
			const advice = `is a shell variable unset? Name a key, or if it is meant, use apply with {"$value.set": …}`
			return fmt.Errorf("the PATH . is the whole state, which would become %.40s; %s", state.Get(apply.Path{}), advice)
		},
	}
}

// checkNotString refuses a number over a string: the version 1.10 is not 1.1.
func checkNotString(path apply.TypedPath, state *apply.State, number apply.Value) error {
	if path.Get(state).Kind() != apply.String {
		return nil
	}
	return fmt.Errorf("%s is a string, and %.40s is a number; add -s to set it as text, or --json if a number is meant", path.Keys(), number)
}
