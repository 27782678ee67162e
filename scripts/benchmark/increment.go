//go:build unix

package main

import (
	"fmt"
	"strings"
)

// incrementSize is a size of state for one increment, with its targets. A target of 0 is not checked.
type incrementSize struct {
	name           string
	users, rounds  int
	jaqOverUs      float64
	overFloor      float64
	memoryOverFile float64
}

func incrementSection() section {
	s := section{name: "increment"}
	for _, size := range []incrementSize{
		{name: "2KB", users: smallUsers, rounds: 201, jaqOverUs: 2.5, overFloor: 1.3},
		{name: "1MB", users: mediumUsers, rounds: 101, jaqOverUs: 4, overFloor: 1.6},
		{name: "93MB", users: largeUsers, rounds: 9, overFloor: 1.3, memoryOverFile: 1.2},
	} {
		s.workloads = append(s.workloads, workload{size.name, size.run})
	}
	return s
}

func (size incrementSize) run() {
	state := recommender(size.users)
	save("updates.ndjson", counterUpdate+"\n")
	ours := stateupApply(counterUpdate)
	floor := newContender("floor", "floor", "floor.json")
	peers := []*contender{newContender("baseline", "baseline", "baseline.json", counterPath)}
	for _, tool := range jqTools() {
		peers = append(peers, jqIncrement(tool))
	}
	peers = append(peers, python("merge", "updates.ndjson"))
	for _, c := range append(peers, ours, floor) {
		save(c.file(), state)
	}
	if installed("sqlite3") {
		run("sqlite3", "state.db", "create table state as select cast(readfile('stateup.json') as text) as body")
		update := fmt.Sprintf("update state set body = json_set(body, '$.%[1]s', json_extract(body, '$.%[1]s') + 1)", counterPath)
		peers = append(peers, newContender("sqlite3", "sqlite3", "state.db", update))
	}

	contenders := append([]*contender{ours, floor}, peers...)
	race(size.rounds, contenders...)
	if installed("sqlite3") {
		run("sqlite3", "state.db", "select writefile('sqlite3.json', body) from state")
	}
	agree(ours, peers...)

	printResults("One increment, "+size.name, contenders...)
	for _, peer := range peers {
		if peer.name == "jaq" && size.jaqOverUs > 0 {
			atLeast("jaq over stateup", ratio(peer.took, ours.took), size.jaqOverUs)
		}
	}
	atMost("stateup over the floor", ratio(ours.took, floor.took), size.overFloor)
	if size.memoryOverFile > 0 {
		atMost("memory over the file", ours.peak/float64(len(state)), size.memoryOverFile)
	}
}

// writers times 400 increments from 16 writers at once.
func writers() {
	contenders := []*contender{stateupApply(counterUpdate)}
	if installed("jaq") {
		contenders = append(contenders, jqIncrement("jaq"))
	}
	header("16 writers, 400 increments, 1 MB", "time", "lost")
	for _, c := range contenders {
		save(c.file(), recommender(mediumUsers))
		before := counter(c.file())
		c.took = inParallel(25, func(int) []string { return c.argv })
		row(c.name, millis(c.took), fmt.Sprint(before+400-counter(c.file())))
	}
	fmt.Println()
	if len(contenders) > 1 {
		atLeast("jaq over stateup", ratio(contenders[1].took, contenders[0].took), 5)
	}
}

// deadlines times one increment beside many deadlines that are not due, against
// the same file with the deadlines under a key that means nothing.
func deadlines() {
	const count = 400_000
	state := `{"t":` + object(count, `"k<i>":1`) + "," + counterMember +
		`,"$stateup":{"version":1,"expires":` + object(count, `"/t/k<i>":"2999-01-01T00:00:00.000Z"`) + "}}"
	save("updates.ndjson", counterUpdate+"\n")
	ours := stateupApply(counterUpdate)
	renamed := newContender("renamed", "stateup", "apply", "renamed.json", counterUpdate)
	peer := python("merge_after_expiry", "updates.ndjson")
	startEachRunFrom(state, ours, peer)
	renamedState := strings.Replace(state, `"$stateup"`, `"_stateup"`, 1)
	renamed.reset = func() { save(renamed.file(), renamedState) }

	race(9, ours, renamed, peer)
	agree(ours, peer)
	printResults("One increment beside 400,000 deadlines", ours, renamed, peer)
	atMost("stateup over the same with $stateup renamed", ratio(ours.took, renamed.took), 2)
}
