package cmd

import (
	"fmt"
	"math"
	"strings"

	"github.com/spf13/cobra"

	"github.com/stateup/stateup/apply"
	"github.com/stateup/stateup/cmd/internal/jsonout"
	"github.com/stateup/stateup/cmd/internal/terminal"
)

type topOptions struct {
	count  int64  // pflag would cut a larger number down to an int without a word
	by     string // empty if not given
	asJSON bool
}

func newTop(s *session) *cobra.Command {
	var o topOptions
	verb := newReadVerb(s, &cobra.Command{
		Use:   "top STATE [PATH]",
		Short: "Print an object's highest members",
		Long: `Print an object's highest members, as lines of number, tab and key. Ties go to
the lower key. Control characters in a key are escaped; --json is exact.`,
		Example: `  stateup top state.json interest -n 3
  stateup top state.json articles --by likes --json`,
	}, 1, func(r reading) error { return runTop(s, &o, r) })
	verb.Flags().Int64VarP(&o.count, "count", "n", 10, "how many members")
	verb.Flags().Var(parsed{kind: "KEY", set: func(key string) error {
		if key == "" {
			return errUnsetVariable
		}
		o.by = key
		return nil
	}}, "by", "rank records by this member of theirs, or by this PATH in them")
	verb.Flags().BoolVar(&o.asJSON, "json", false, "print an object of those members, highest first")
	return verb
}

func runTop(s *session, o *topOptions, r reading) error {
	if o.count < 0 {
		return usageError("-n cannot be negative")
	}
	var by apply.Path
	if o.by != "" {
		key, err := s.variables.Fill(o.by)
		if err != nil {
			return err
		}
		by = apply.Path{key}
	}
	return s.show(r.location, func(state *apply.State) ([]byte, error) {
		value, err := r.value(state)
		if err != nil {
			return nil, err
		}
		count := int(min(o.count, math.MaxInt32))
		top, err := value.Top(count, by)
		if err == nil && len(top) == 0 && o.by != "" {
			top, err = topByPath(s, value, count, o.by)
		}
		if err != nil {
			return nil, r.failed("top", err)
		}
		if o.asJSON {
			return formatRanked(s, top)
		}
		var lines []byte
		for _, member := range top {
			lines = fmt.Appendf(lines, "%s\t%s\n", member.Score, terminal.OneLine(member.Key))
		}
		return lines, nil
	})
}

// topByPath ranks by a KEY that no record has, but that may be a path in them,
// such as .likes or stats.likes.
func topByPath(s *session, records apply.Value, count int, key string) ([]apply.Ranked, error) {
	path, err := s.path(key)
	if err != nil {
		return nil, nil //nolint:nilerr // it is only a key, then
	}
	return records.Top(count, path.Keys())
}

func formatRanked(s *session, top []apply.Ranked) ([]byte, error) {
	members := make([]string, len(top))
	for i, member := range top {
		members[i] = jsonout.Quote(member.Key) + ":" + member.Value.String()
	}
	object, err := apply.ParseValue("top", "{"+strings.Join(members, ",")+"}")
	if err != nil {
		return nil, err
	}
	return s.format(object, false)
}
