//go:build unix

package main

import (
	"fmt"
	"os"
	"strings"

	"github.com/stateup/stateup/scripts/benchmark/greedy"
)

// limitedRun runs its arguments in 3.9 GB of address space. It keeps their exit
// status and the last of their messages, which may be ten million warnings.
const limitedRun = `ulimit -v 3900000; { "$@" 2>&1 >/dev/null; echo $? >status; } | tail -n 1 >message`

// memorySection runs small updates that ask for a great deal of memory.
func memorySection() section {
	s := section{name: "memory", columns: []string{"In 3.9 GB", "time", "peak memory", "outcome"}}
	for _, input := range greedy.Inputs(1) {
		s.workloads = append(s.workloads, workload{input.Name, func() { runGreedy(input) }})
	}
	return s
}

func runGreedy(input greedy.Input) {
	save("updates.ndjson", input.Updates)
	ours := stateupApply(append(input.Flags, "updates.ndjson")...)
	ours.argv = append([]string{"sh", "-c", limitedRun, "sh"}, ours.argv...)
	startEachRunFrom(input.State, ours)
	race(1, ours)

	status := strings.TrimSpace(string(must(os.ReadFile("status"))))
	message := strings.TrimSpace(string(must(os.ReadFile("message"))))
	outcome := "CRASHED with status " + status
	switch status {
	case "0":
		outcome = "finished"
	case "1":
		outcome = fmt.Sprintf("refused: %.120s", strings.TrimPrefix(message, "stateup: error: "))
	}
	row(input.Name, millis(ours.took), megabytes(ours.peak), outcome)
}
