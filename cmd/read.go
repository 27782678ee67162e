package cmd

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/stateup/stateup/apply"
	"github.com/stateup/stateup/apply/txn"
)

// reading is the STATE and PATH of a verb that reads one value.
type reading struct {
	location
	path apply.TypedPath
}

// newReadVerb finishes a verb that takes STATE and PATH, of which at least
// `least` must be given. PATH is the root by default.
func newReadVerb(s *session, verb *cobra.Command, least int, run func(reading) error) *cobra.Command {
	verb.Args = between(least, 2)
	verb.ValidArgsFunction = s.completeStateThenPath
	verb.RunE = s.runs(func(args []string) error {
		r, err := s.newReading(args)
		if err != nil {
			return err
		}
		return run(r)
	})
	s.addVariableFlags(verb.Flags())
	s.addAtFlag(verb)
	return verb
}

// newReading reads the arguments STATE [PATH].
func (s *session) newReading(args []string) (reading, error) {
	path, err := s.path(argOr(args, 1, "."))
	if err != nil {
		return reading{}, err
	}
	l, err := s.locate(args[0])
	return reading{l, path}, err
}

// describer makes the text that a verb prints from a state. It may be called
// more than once, so it prints nothing itself, and its text aliases nothing.
type describer func(*apply.State) ([]byte, error)

// show prints what describe makes of the state at l.
func (s *session) show(l location, describe describer) error {
	source, err := s.source(l)
	if err != nil {
		return err
	}
	text, err := s.describe(source, describe)
	if err != nil {
		return err
	}
	return s.print(text)
}

// describe returns the text only once the state is known to have stood still.
func (s *session) describe(source *txn.Source, describe describer) (text []byte, err error) {
	err = source.View(s.ctx(), func(state *apply.State) (err error) {
		text, err = describe(state)
		return err
	})
	return text, err
}

// find returns the value read, which may be missing. A PATH that was surely meant
// in another way is an error.
func (r reading) find(state *apply.State) (apply.Value, error) {
	if value := r.path.Get(state); value.Exists() {
		return value, nil
	}
	if err := r.path.Check(state); err != nil {
		return apply.Value{}, fmt.Errorf("%s: %w", r.name, err)
	}
	return apply.Value{}, nil
}

// value is find, with the answer "no" for a missing value.
func (r reading) value(state *apply.State) (apply.Value, error) {
	value, err := r.find(state)
	if err == nil && !value.Exists() {
		err = statusError{fmt.Errorf("%s: %s is missing", r.name, r.path.Keys()), exitNo}
	}
	return value, err
}

// failed words an error that continues a sentence which starts with the verb.
func (r reading) failed(verb string, err error) error {
	return fmt.Errorf("%s: %s: %s %w", r.name, r.path.Keys(), verb, err)
}
