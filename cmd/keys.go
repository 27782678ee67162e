package cmd

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/stateup/stateup/apply"
	"github.com/stateup/stateup/cmd/internal/terminal"
)

func newKeys(s *session) *cobra.Command {
	var endsWithNUL bool
	verb := newReadVerb(s, &cobra.Command{
		Use:   "keys STATE [PATH]",
		Short: "Print an object's keys, or a list's indices, one a line",
		Long: `Print an object's keys in their order, or a list's indices, one a line. Control
characters in a key are escaped; -0 is exact. To use a key in a PATH, pass it
with --arg.`,
		Example: `  stateup keys state.json interest
  stateup keys state.json interest -0 | xargs -0 -I KEY stateup get state.json 'interest.{{k}}' --arg k=KEY`,
	}, 1, func(r reading) error {
		return s.show(r.location, func(state *apply.State) ([]byte, error) { return listKeys(r, state, endsWithNUL) })
	})
	verb.Flags().BoolVarP(&endsWithNUL, "null", "0", false, "end each key with NUL, and escape nothing")
	return verb
}

func listKeys(r reading, state *apply.State, endsWithNUL bool) ([]byte, error) {
	value, err := r.value(state)
	if err != nil {
		return nil, err
	}
	if !value.IsContainer() {
		return nil, r.failed("keys", fmt.Errorf("needs a list or an object, found %s", value.Kind()))
	}
	var text []byte
	for key := range value.Members() {
		switch {
		case !endsWithNUL:
			text = append(append(text, terminal.OneLine(key)...), '\n')
		case strings.Contains(key, "\x00"): // it would pass for two keys
			return nil, r.failed("keys -0", fmt.Errorf("cannot print the key of %s, which holds a NUL", slices.Concat(r.path.Keys(), apply.Path{key})))
		default:
			text = append(append(text, strings.ToValidUTF8(key, "\uFFFD")...), 0)
		}
	}
	return text, nil
}
