//go:build unix

package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/stateup/stateup/apply"
	"github.com/stateup/stateup/apply/store/file"
	"github.com/stateup/stateup/apply/txn"
)

func historySection() section {
	s := section{name: "history"}
	for _, size := range []struct {
		name          string
		users, rounds int
	}{{"2KB", smallUsers, 201}, {"1MB", mediumUsers, 101}, {"93MB", largeUsers, 9}} {
		s.workloads = append(s.workloads, workload{size.name, func() { trackedIncrement(size.name, size.users, size.rounds) }})
	}
	s.workloads = append(s.workloads, workload{"batch", trackedBatch}, workload{"log", logOfManyCommits})
	return s
}

// trackedAndNot returns `stateup apply` on a file that is tracked, and on one that is not.
func trackedAndNot(state, update string) (tracked, untracked *contender) {
	tracked = newContender("tracked", "stateup", "apply", "tracked.json", update)
	untracked = newContender("untracked", "stateup", "apply", "untracked.json", update)
	save(tracked.file(), state)
	save(untracked.file(), state)
	run("stateup", "track", tracked.file())
	return tracked, untracked
}

func trackedIncrement(size string, users, rounds int) {
	tracked, untracked := trackedAndNot(recommender(users), counterUpdate)
	race(rounds, tracked, untracked)
	agree(tracked, untracked)
	printResults("One increment, "+size, tracked, untracked)
	atMost("tracked over untracked", ratio(tracked.took, untracked.took), 1.3)
}

func trackedBatch() {
	save("updates.ndjson", clicks(smallVocabulary))
	state := recommender(mediumUsers)
	tracked, untracked := trackedAndNot(state, "updates.ndjson")
	startEachRunFrom(state, untracked)
	tracked.reset = func() {
		run("stateup", "rm", tracked.file())
		save(tracked.file(), state)
		run("stateup", "track", tracked.file())
	}
	race(5, tracked, untracked)
	agree(tracked, untracked)
	printResults("200,000 clicks in one commit", tracked, untracked)
}

func logOfManyCommits() {
	const commits = 100_000
	updates := lines(commits, func(i int) string {
		return fmt.Sprintf(`{"user_keywords":{"u%d":{"keyword%d":{"$int.add":1}}}}`, i%smallUsers, i%30*3)
	})
	save("updates.ndjson", updates)
	state := recommender(smallUsers)
	save("start.json", state)
	commitEach(state, updates)

	ours := newContender("log", "stateup", "log", "state.json")
	dryRun := newContender("apply -n", "stateup", "apply", "start.json", "updates.ndjson", "-n")
	for _, c := range []*contender{ours, dryRun} {
		if count := strings.Count(output(c.argv...), "\n") + 1; count != commits {
			log.Fatalf("%s printed %d lines", c.name, count)
		}
	}
	race(9, ours, dryRun)
	printResults("The log of 100,000 commits", ours, dryRun)
	atMost("log over apply -n", ratio(ours.took, dryRun.took), 3)
}

// commitEach leaves state.json tracked, with a commit for each update. They are made
// in memory where the system has a folder for that, as their syncs would take minutes.
func commitEach(state, updates string) {
	folder, err := os.MkdirTemp("/dev/shm", "stateup")
	if err != nil {
		folder = must(os.MkdirTemp(".", "stateup"))
	}
	defer os.RemoveAll(folder)
	path := folder + "/state.json"
	save(path, state)
	run("stateup", "track", path)
	handle := txn.New(path, file.New(path))
	for _, document := range must(apply.Parse("updates", []byte(updates), apply.ParseOptions{})) {
		must(handle.Commit(context.Background(), txn.Request{Documents: txn.List(document), Label: "on_click"}))
	}
	check(os.CopyFS(".", os.DirFS(folder)))
}
