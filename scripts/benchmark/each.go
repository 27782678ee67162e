//go:build unix

package main

import (
	"encoding/json"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"strconv"
	"strings"
)

// each times a tally of plain lines, and one of JSON records, against the same
// through jq.
func each() {
	const count, pages = 2_000_000, 5_000
	random := rand.New(rand.NewPCG(7, 8))
	page := func() string { return fmt.Sprintf("/articles/%d.html", random.IntN(1+random.IntN(pages))) }
	save("lines", lines(count, func(int) string { return page() }))

	ours := newContender("stateup", "sh", "-c", `stateup int.add stateup.json 'views.{{line}}' 1 --each line <lines`)
	throughJq := newContender("jq", "sh", "-c", `jq -Rc '{views: {(.): {"$int.add": 1}}}' lines | stateup apply jq.json`)
	sorting := newContender("sort", "sh", "-c", "LC_ALL=C sort lines | uniq -c >counts")
	startEachRunFrom("{}", ours, throughJq, sorting)
	race(5, ours, throughJq, sorting)
	agree(ours, throughJq)
	agreeWithUniq(ours.file(), output("cat", "counts"))
	printResults("A tally of 2,000,000 lines", ours, throughJq, sorting)
	atLeast("through jq over --each line", ratio(throughJq.took, ours.took), 6)

	save("records", lines(count/4, func(i int) string {
		return fmt.Sprintf(`{"at":%d,"page":{"path":%q},"seconds":%d}`, i, page(), random.IntN(60))
	}))
	ours.argv[2] = `stateup int.add stateup.json 'seconds.{{page.path}}' '"{{seconds}}"' --each json <records`
	throughJq.argv[2] = `jq -c '{seconds: {(.page.path): {"$int.add": .seconds}}}' records | stateup apply jq.json`
	race(5, ours, throughJq)
	agree(ours, throughJq)
	printResults("A sum over 500,000 records", ours, throughJq)
}

// agreeWithUniq stops the run unless the state's views are the counts of uniq -c.
func agreeWithUniq(state, counted string) {
	var tally struct{ Views map[string]int }
	check(json.Unmarshal(must(os.ReadFile(state)), &tally))
	for line := range strings.Lines(counted) {
		fields := strings.Fields(line)
		if strconv.Itoa(tally.Views[fields[1]]) != fields[0] {
			log.Fatalf("%s and uniq disagree on %s", state, fields[1])
		}
	}
}
