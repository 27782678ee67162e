package merge_test

import (
	"fmt"
	"testing"

	"github.com/stateup/stateup/apply"
	"github.com/stateup/stateup/cmd/internal/merge"
	"github.com/stateup/stateup/scripts/testkit"
)

func value(text string) apply.Value {
	if text == "" {
		return apply.Value{}
	}
	return testkit.Must(apply.ParseValue("value", text))
}

func TestValues(t *testing.T) {
	for _, c := range []struct{ base, mine, theirs, want string }{
		{`{"a":1,"b":1}`, `{"a":2,"b":1}`, `{"a":1,"b":3,"c":4}`, `{"a":2,"b":3,"c":4}`},
		{`{"a":1,"b":1}`, `{"b":1,"new":null}`, `{"a":1}`, `{"new":null}`},
		{`{"a":1,"b":1}`, `{"b":1,"a":1}`, `{"a":2,"b":1}`, `{"a":2,"b":1}`},
		{`{"o":{"a":1}}`, `{"o":{"a":1,"b":2}}`, `{"o":{"a":5}}`, `{"o":{"a":5,"b":2}}`},
		{`[1,2]`, `[2]`, `[1,2,3]`, `[2,3]`},
		{`[1,2]`, `[1,2,9]`, `[2,3]`, `[2,3,9]`},
		{`[1,2,3]`, `[9,2,3]`, `[1,2,7]`, `[9,2,7]`},
		{``, `1`, ``, `1`},
		{`[{"id":1,"a":1,"b":1}]`, `[{"id":1,"a":2,"b":1}]`, `[{"id":1,"a":1,"b":3}]`, `[{"id":1,"a":2,"b":3}]`},
		{`[0,{"name":"x","a":1}]`, `[0,{"name":"x","a":2}]`, `[{"name":"x","a":1,"b":3}]`, `[{"name":"x","a":2,"b":3}]`},

		{`{"a":1}`, `{"a":2}`, `{"a":2}`, `conflicts [["a"]]`},
		{`{"a":1,"b":1}`, `{"b":2}`, `{"a":2}`, `conflicts [["a"] ["b"]]`},
		{`{}`, `{"a":1}`, `{"a":null}`, `conflicts [["a"]]`},
		{`{"o":{"a":1}}`, `{"o":{"a":2}}`, `{"o":[]}`, `conflicts [["o"]]`},
		{`{"a":1}`, `{"a":2}`, ``, `conflicts [[]]`},
		{`[1,2,3]`, `[1,3]`, `[2,3]`, `conflicts [[]]`},
		{`[1,2]`, `[1,9]`, `[2]`, `conflicts [["1"]]`},
		{`[{"id":1,"a":1}]`, `[{"id":1,"a":2}]`, `[{"id":1,"a":3}]`, `conflicts [["0" "a"]]`},
		{`[{"id":1,"a":1}]`, `[{"id":2,"a":1}]`, `[{"id":1,"a":3}]`, `conflicts [["0"]]`},
		{`[{"id":1,"a":1},{"id":1}]`, `[{"id":1,"a":2},{"id":1}]`, `[{"id":1}]`, `conflicts [["0"]]`},
		{`[{"job":1,"s":"new"}]`, `[{"job":1,"s":"held"}]`, `[{"job":2,"s":"new"}]`, `conflicts [["0"]]`},
		// The queue has moved on, and the job in front is another.
		{`[{"id":1,"s":"new"}]`, `[{"id":1,"s":"held"}]`, `[{"id":2,"s":"new"}]`, `conflicts [["0"]]`},
	} {
		got, conflicts := merge.Values(value(c.base), value(c.mine), value(c.theirs))
		if len(conflicts) > 0 {
			var keys [][]string
			for _, path := range conflicts {
				keys = append(keys, path)
			}
			got = fmt.Sprintf("conflicts %q", keys)
		}
		if got != c.want {
			t.Errorf("from %s, %s and %s gave %s, want %s", c.base, c.mine, c.theirs, got, c.want)
		}
	}
}
