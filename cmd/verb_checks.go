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
	if o.row.Name == "$value.set" && argument.value.Kind() == apply.Number && !o.asJSON {
		checks = append(checks, checkNotString(path, argument.value))
	}
	return checks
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
func checkNotString(path apply.TypedPath, number apply.Value) txn.Check {
	return txn.Check{Before: func(state *apply.State) error {
		if !path.Exists(state) || state.Get(path.Keys()).Kind() != apply.String {
			return nil
		}
		return fmt.Errorf("%s is a string, and %.40s is a number; add -s to set it as text, or --json if a number is meant", path.Keys(), number)
	}}
}

// deleting lets value.delete take an element of a list, which in an update is a
// $list.pop on the list. Anything else is left to the documents.
func deleting(path apply.TypedPath, argument verbArgument, documents apply.Batch, variables apply.Variables) func(*apply.State) (apply.Batch, error) {
	return func(state *apply.State) (apply.Batch, error) {
		isValid := argument.value.String() == "null" || argument.value.String() == "true"
		if !isValid || !path.NamesElement(state) {
			return documents, nil
		}
		if !path.Exists(state) {
			return txn.List(), nil
		}
		index, err := apply.ParseValue("PATH", path.Keys()[path.Len()-1])
		if err != nil {
			return nil, err
		}
		update, err := newVerbUpdate(path.Parent(), "$list.pop", verbArgument{value: index}, variables)
		if err != nil {
			return nil, err
		}
		pop, err := update.parse()
		return txn.List(pop...), err
	}
}
