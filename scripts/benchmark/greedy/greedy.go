// Package greedy makes small updates that ask for a great deal of memory. Under
// a limit on memory, each must finish or be refused, and never crash. The
// benchmark runs them at full size, and the system tests at a fraction of it.
package greedy

import (
	"fmt"
	"strings"
)

// Input is a state, and updates to apply to it.
type Input struct {
	Name    string
	State   string
	Updates string
	Flags   []string
}

// Inputs returns every input, with its work divided by shrink.
func Inputs(shrink int) []Input {
	repeatedAdd := strings.Repeat(`{"l":{"$list.each":{"$int.add":1}}}`+"\n", 100)
	listOfStrings := `{"l":` + list(100_000/shrink, `"x"`) + "}"
	return []Input{
		{
			Name:    "extend-each",
			State:   `{"l":` + list(10_000/shrink, "[]") + "}",
			Updates: `{"l":{"$list.each":{"$list.extend":` + list(3_000, "0") + "}}}",
		},
		{Name: "nested-each", State: `{"l":[]}`, Updates: nestedEach(100 / shrink)},
		{Name: "warnings", State: listOfStrings, Updates: repeatedAdd},
		{Name: "quiet-warnings", State: listOfStrings, Updates: repeatedAdd, Flags: []string{"-q"}},
		{Name: "dry-run", State: `{"l":` + list(100_000/shrink, "1") + "}", Updates: repeatedAdd, Flags: []string{"-n"}},
		longKey(50_000), // not shrunk, so that its result stays past the size limit
	}
}

func list(count int, element string) string {
	return "[" + strings.Repeat(element+",", count-1) + element + "]"
}

// nestedEach fills a list with lists, and each of those in turn, four levels deep.
func nestedEach(outerCount int) string {
	update := `{"$list.extend":` + list(100, "0") + "}"
	for _, count := range []int{100, 100, outerCount} {
		update = `{"$list.extend":` + list(count, "[]") + `,"$list.each":` + update + "}"
	}
	return `{"l":` + update + "}"
}

// longKey gives a deadline to each member under a key of 100 KB, which each
// deadline's pointer would repeat.
func longKey(count int) Input {
	key := strings.Repeat("k", 100_000)
	members := make([]string, count)
	for i := range members {
		members[i] = fmt.Sprintf(`"m%d":1`, i)
	}
	return Input{
		Name:    "long-pointers",
		State:   `{"` + key + `":{` + strings.Join(members, ",") + "}}",
		Updates: `{"` + key + `":{"$dict.each":{"$ttl.set":"1h"}}}`,
	}
}
