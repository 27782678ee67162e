package cmd

import (
	"fmt"

	"github.com/stateup/stateup/apply"
	"github.com/stateup/stateup/apply/txn"
)

// checkReplaceable refuses a PATH of pipe or edit where no value can be put. One
// that leads through a scalar would replace it, unseen by whoever makes the value.
func checkReplaceable(path apply.TypedPath, state *apply.State) error {
	if err := path.CheckCreatable(state); err != nil {
		return err
	}
	keys := path.Keys()
	value := state.Get(apply.Path{})
	for depth := range keys {
		member := value.Get(keys[depth : depth+1])
		if !member.Exists() && value.Exists() && value.Kind() != apply.Object {
			return fmt.Errorf("%s is missing and cannot be created, as %s is %s", keys, keys[:depth], preview(value))
		}
		value = member
	}
	return nil
}

// replacement returns the update that changes the value at path into another,
// and touches no more than it must. A missing value stays missing for null, which
// is how it was shown. Unless exact, 1 and 1.0 are the same.
func replacement(state *apply.State, path apply.Path, value apply.Value, exact bool) (apply.Batch, error) {
	old := state.Get(path)
	if !old.Exists() && value.Kind() == apply.Null {
		return txn.List(), nil
	}
	if len(path) == 0 && old.IsContainer() && !value.IsContainer() {
		return nil, fmt.Errorf("the whole state would become %.40s, so nothing was written; to change one value, give its PATH", value)
	}
	difference, err := state.DiffValue(path, value, exact)
	if err != nil || len(difference.Changes) == 0 {
		return txn.List(), err
	}
	return txn.List(difference.Document()), nil
}
