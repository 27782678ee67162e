//go:build unix

package main

import "fmt"

const recordCount = 700_000

// recordsUpdate is one update to a long list of small records.
type recordsUpdate struct {
	name   string
	job    string // of peer.py
	update string
}

func smallRecord(id int) string {
	return fmt.Sprintf(`{"id":%d,"n":%d,"tag":"%c"}`, id, id%10, 'a'+id%26)
}

func recordsSection() section {
	// Half of these are in the list already.
	some := join(1_000, ",", func(i int) string { return smallRecord(i * 2 * recordCount / 1_000) })
	s := section{name: "records"}
	for _, u := range []recordsUpdate{
		{"each", "add_to_all", `{"l":{"$list.each":{"n":{"$int.add":1}}}}`},
		{"each-one", "add_to_one", `{"l":{"$list.each":{"id":{"$if.eq":350000},"n":{"$int.add":1}}}}`},
		{"set-add", "set_add", `{"l":{"$set.add":` + smallRecord(recordCount) + "}}"},
		{"set-union", "set_union", `{"l":{"$set.union":[` + some + "]}}"},
	} {
		s.workloads = append(s.workloads, workload{u.name, u.run})
	}
	return s
}

func (u recordsUpdate) run() {
	state := `{"l":[` + join(recordCount, ",", smallRecord) + "]}"
	save("updates.ndjson", u.update+"\n")
	ours := stateupApply("updates.ndjson")
	script := python(u.job, "updates.ndjson")
	startEachRunFrom(state, ours, script)
	race(5, ours, script)
	agree(ours, script)

	printResults(fmt.Sprintf("%s, on 700,000 records (%s)", u.name, megabytes(float64(len(state)))), ours, script)
	atLeast("Python over stateup", ratio(script.took, ours.took), 3)
	atMost("memory over Python's", ours.peak/script.peak, 0.5)
}
