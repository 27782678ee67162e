package cmd

import (
	"github.com/stateup/stateup/apply"
	"github.com/stateup/stateup/apply/txn"
)

// path reads a PATH and fills its placeholders. Whoever uses it checks it against
// the state: with Check to read there, and with CheckCreatable to write.
func (s *session) path(text string) (apply.TypedPath, error) {
	path, err := s.openPath(text)
	if err != nil {
		return apply.TypedPath{}, err
	}
	if err := path.CheckFilled(); err != nil {
		return apply.TypedPath{}, usageError("%w", err)
	}
	return path, nil
}

// openPath is path, but leaves open the placeholders that no --arg fills.
func (s *session) openPath(text string) (apply.TypedPath, error) {
	path, err := apply.ParseTypedPath(text, s.variables)
	if err != nil {
		return apply.TypedPath{}, usageError("%w", err)
	}
	return path, nil
}

// checkReported checks the PATH of a flag that reports on a commit. It is right
// if it leads to a value at either end, since the commit may create or delete that.
func checkReported(path apply.TypedPath) txn.Check {
	var existed bool
	var mistake error
	return txn.Check{
		Before: func(state *apply.State) error {
			existed = path.Exists(state)
			mistake = path.Check(state)
			return nil
		},
		After: func(state *apply.State) error {
			if existed || path.Exists(state) {
				return nil
			}
			if mistake != nil {
				return mistake
			}
			return path.Check(state)
		},
	}
}
