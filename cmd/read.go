package cmd

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/stateup/stateup/apply"
	"github.com/stateup/stateup/apply/txn"
)

// reading is the STATE and PATH of a verb that reads one value.
type reading struct {
	location
	path apply.Path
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

// value returns the value read, or the answer "no".
func (r reading) value(state *apply.State) (apply.Value, error) {
	value := state.Get(r.path)
	if value.Exists() {
		return value, nil
	}
	hint := ""
	if r.path[0] == "" && len(r.path) > 1 {
		hint = "; unlike in jq, a PATH has no leading dot"
	} else if strings.HasSuffix(r.path.String(), "]") {
		hint = "; name a list's element as in list.0"
	}
	return value, statusError{fmt.Errorf("%s: %s is missing%s", r.name, r.path, hint), exitNo}
}

// failed words an error that continues a sentence which starts with the verb.
func (r reading) failed(verb string, err error) error {
	return fmt.Errorf("%s: %s: %s %w", r.name, r.path, verb, err)
}
