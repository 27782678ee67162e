package apply_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/stateup/stateup/apply"
	"github.com/stateup/stateup/scripts/testkit"
)

// checkStat returns the paths of a state's rows, once each has been pasted back
// and found to be what its row says.
func checkStat(t fataler, text string) []string {
	state := testkit.Must(apply.Open("state", []byte(text), now))
	var paths []string
	lines := 0
	for _, row := range state.Stat(apply.Path{}) {
		paths = append(paths, row.Path.String())
		lines++
		value := state.Get(testkit.Must(apply.ParsePath(row.Path.String())))
		kinds := map[apply.Kind]int{}
		count := 0
		for _, member := range value.Members() {
			kinds[member.Kind()]++
			count++
		}
		if row.Kind != value.Kind() || row.Size != value.Size() || row.Count != count || len(row.Tallies) != len(kinds) {
			t.Fatalf("the row %+v is not true of %.200s", row, value)
		}
		for _, tally := range row.Tallies {
			if tally.Count != kinds[tally.Kind] || value.Get(apply.Path{tally.Key}).Kind() != tally.Kind {
				t.Fatalf("the tally %+v is not true of %.200s", tally, value)
			}
		}
		if _, found := row.OddOneOut(); found {
			lines++
		}
	}
	if lines == 0 || lines > 22 {
		t.Fatalf("%d lines for %.200s", lines, text)
	}
	return paths
}

func TestStatIsTrueOfAnyState(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) { checkStat(t, genState(t)) })
}

func TestStatFollowsTheWeight(t *testing.T) {
	members := func(count int, value string) string {
		var text strings.Builder
		for i := range count {
			fmt.Fprintf(&text, `"k%d":%s,`, i, value)
		}
		return text.String()
	}
	long := func(length int) string { return `"` + strings.Repeat("x", length) + `"` }
	under := func(depth int, value string) string {
		return strings.Repeat(`{"small":1,"d":`, depth) + value + strings.Repeat("}", depth)
	}
	for name, c := range map[string]struct {
		state string
		want  []string
	}{
		"under wide containers": {
			`{` + members(500, "[1]") + `"a":{` + members(500, "[1]") + `"b":` + under(3, long(90_000)) + `}}`,
			[]string{"a.b.d.d.d"},
		},
		"two runaways among many members": {
			`{` + members(50, "1") + `"a":` + under(4, long(90_000)) + `,"b":` + under(4, long(80_000)) + `}`,
			[]string{"a.d.d.d.d", "b.d.d.d.d"},
		},
		"deeper than a screen": {
			`{"history":null,"a":` + under(500, long(900_000)) + `}`,
			[]string{"a" + strings.Repeat(".d", 500), "history"},
		},
		"spread over every member": {
			`{"users":{` + members(100, `{"name":"n","log":`+long(2_000)+`}`) + `"last":{}}}`,
			[]string{"users.k0.log"},
		},
	} {
		paths := checkStat(t, c.state)
		for _, want := range c.want {
			if !slices.Contains(paths, want) {
				t.Errorf("%s: %.40s is not among %.40q", name, want, paths)
			}
		}
	}
}
