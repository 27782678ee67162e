//go:build linux

package system

import (
	"strings"
	"testing"

	"github.com/stateup/stateup/apply"
)

func nested(open, middle, shut string, depth int) string {
	return strings.Repeat(open, depth) + middle + strings.Repeat(shut, depth)
}

// The caps on memory and processor time turn a runaway into a failure.
const capped = "ulimit -d 3000000; ulimit -t 60; "

func TestInputPastALimit(t *testing.T) {
	size := apply.ErrTooLarge.Error()
	d := start(t) // one after another: each may fill 2 GiB
	d.Write("deep.json", nested("[", "", "]", 10_001))
	d.Write("deep-update.json", nested(`{"a":`, "1", "}", 513))
	d.Write("deep-argument.json", `{"a":{"$value.set":`+nested("[", "", "]", 511)+"}}")
	d.Write("doubling.json", "["+strings.Repeat(`{"op":"copy","from":"","path":"/a"},{"op":"copy","from":"","path":"/b"},`, 50)+`{"op":"remove","path":"/n"}]`)
	d.Write("sinking.json", `[{"op":"add","path":"/a","value":`+nested(`{"a":`, "1", "}", 500)+"}"+
		strings.Repeat(`,{"op":"copy","from":"/a","path":"/b"},{"op":"move","from":"/a","path":"/b`+strings.Repeat("/a", 499)+`"},{"op":"move","from":"/b","path":"/a"}`, 21)+"]")
	d.Write("multiplying.json", `{"l":[`+strings.Repeat("0,", 9999)+`0]} {"l":{"$list.each":{"$value.set":"`+strings.Repeat("x", 1<<20)+`"}}}`)
	d.Write("huge-number.json", `{"n":{"$int.add":`+strings.Repeat("9", 20<<20)+"}}")
	for script, limit := range map[string]string{
		`truncate -s 2049M big.json; stateup apply big.json "$ADD"`: size,
		`truncate -s 2049M big.json; stateup apply s.json big.json`: size,
		`stateup get /dev/zero`:                                                                               size,
		`yes "$ADD" | stateup apply s.json`:                                                                   size,
		`{ printf '{"a":"'; tr '\0' x </dev/zero; } | stateup apply s.json -f`:                                size,
		`stateup apply s.json doubling.json --type json-patch`:                                                size,
		`stateup apply s.json multiplying.json`:                                                               size,
		`stateup apply deep.json "$ADD"`:                                                                      "limit of 10000 levels",
		`stateup apply s.json sinking.json --type json-patch`:                                                 "limit of 10000 levels",
		`stateup apply s.json deep-update.json`:                                                               "limit of 512 levels",
		`stateup apply s.json deep-argument.json`:                                                             "limit of 512 levels",
		`stateup diff s.json deep-update.json`:                                                                "limit of 512 levels",
		`yes '{"a":[' | stateup apply s.json -f`:                                                              "limit of 512 levels",
		`stateup apply s.json huge-number.json --strict`:                                                      "limit of 4,300 digits",
		`yes '{"n":{"$int.add":1},"n":{"$int.mul":99999999999}}' | head -999 | stateup apply s.json --strict`: "limit of 4,300 digits",
	} {
		d.Shell(capped+script).Exits(1, limit)
		settled(d, zero)
	}
}

// With 20 MB at the bottom, a pass for each level would run into the cap.
func TestInputJustBelowTheNestingLimits(t *testing.T) {
	d := start(t)
	payload := `"` + strings.Repeat("x", 20<<20) + `"`
	d.Write("s.json", `{"n":0,"a":`+nested(`{"z":[],"a":`, payload, "}", 9_998)+`,"l":`+nested("[", "", "]", 9_999)+"}")
	d.Write("update.json", nested(`{"a":`, `{"n":{"$int.add":1}}`, "}", 510))
	d.Write("patch.json", `[{"op":"add","path":"`+strings.Repeat("/a", 9_998)+`/n","value":1}]`)
	d.Shell(capped + `set -e
		stateup apply s.json "$ADD" --print n
		stateup apply s.json update.json --strict -o new.json
		stateup diff s.json new.json | wc -c
		stateup apply s.json '{}' --sort-keys -o sorted.json
		stateup diff s.json sorted.json
		stateup apply s.json patch.json --type json-patch
		stateup set.add s.json l 1 --print l.1`).Prints("1\n3068\n{}\n1")
}
