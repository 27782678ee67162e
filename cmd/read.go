package cmd

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/stateup/stateup/apply"
)

// reading is the STATE and PATH of a verb that reads one value.
type reading struct {
	location
	path apply.Path
}

// newReadVerb finishes a verb that takes STATE and, if least allows, no PATH.
func newReadVerb(s *session, verb *cobra.Command, least int, run func(reading) error) *cobra.Command {
	verb.Args, verb.ValidArgsFunction = between(least, 2), s.completeStateThenPath
	verb.RunE = s.runs(func(args []string) (err error) {
		var r reading
		if r.path, err = s.path(append(args, ".")[1]); err != nil {
			return err
		}
		if r.location, err = s.locate(args[0]); err != nil {
			return err
		}
		return run(r)
	})
	s.addVariableFlags(verb.Flags())
	return verb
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

func (r reading) failed(verb string, err error) error {
	return fmt.Errorf("%s: %s: %s %w", r.name, r.path, verb, err)
}
