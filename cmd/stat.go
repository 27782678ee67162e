package cmd

import (
	"github.com/spf13/cobra"

	"github.com/stateup/stateup/apply"
	"github.com/stateup/stateup/cmd/internal/jsonout"
	"github.com/stateup/stateup/cmd/internal/terminal"
)

func newStat(s *session) *cobra.Command {
	var asJSON bool
	verb := newReadVerb(s, &cobra.Command{
		Use:   "stat STATE [PATH]",
		Short: "Show what is largest in a state, on one screen",
		Long: `Show where the bytes of a state are: the largest members first, and what is
largest in those, each with a PATH that can be pasted. A wide list or object is
summed up by the types of its members, with the path of an odd one out.`,
		Example: `  stateup stat state.json
  stateup stat state.json history --json`,
	}, 1, func(r reading) error { return runStat(s, r, asJSON) })
	verb.Flags().BoolVar(&asJSON, "json", false, "print the rows as a list of objects")
	return verb
}

func runStat(s *session, r reading, asJSON bool) error {
	return s.show(r.location, func(state *apply.State) ([]byte, error) {
		if _, err := r.value(state); err != nil {
			return nil, err
		}
		rows := state.Stat(r.path.Keys())
		if !asJSON {
			return statTable(rows, terminal.Width(s.stdout), terminal.PainterFor(s.stdout)), nil
		}
		objects := make([]string, len(rows))
		for i, row := range rows {
			objects[i] = statObject(row)
		}
		list, err := apply.ParseValue("stat", jsonout.List(objects))
		if err != nil {
			return nil, err
		}
		return s.format(list, false)
	})
}

func statObject(row apply.StatRow) string {
	var object jsonout.Object
	object.SetRaw("path", jsonout.Keys(row.Path))
	object.SetString("type", typeName(row.Kind))
	object.SetInt("bytes", row.Size)
	if row.Kind == apply.List || row.Kind == apply.Object {
		types := jsonout.Object("{}")
		for _, tally := range row.Tallies {
			types.SetInt(typeName(tally.Kind), tally.Count)
		}
		object.SetInt("count", row.Count)
		object.SetRaw("types", string(types))
	}
	if odd, found := row.OddOneOut(); found {
		object.SetRaw("odd", jsonout.Keys(odd))
	}
	return string(object)
}
