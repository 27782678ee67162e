//go:build unix

package main

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"log"
	"os/exec"
	"sync"
	"time"
)

// serverUsers gives a state of 20 MB.
const serverUsers = 31_000

func storesSection() section {
	return section{name: "stores", workloads: []workload{
		{"names", manyNames},
		{"2KB", onServer(func(s server) { serverCommits(s, smallUsers, 800) })},
		{"1MB", onServer(func(s server) { serverCommits(s, mediumUsers, 160) })},
		{"20MB", onServer(func(s server) { serverCommits(s, serverUsers, 32) })},
		{"fairness", onServer(fairness)},
		{"linking", linking},
	}}
}

func onServer(work func(server)) func() {
	return func() {
		s, found := startServer()
		if !found {
			fmt.Println("- skipped: neither valkey-server nor redis-server is on PATH")
			return
		}
		defer s.stop()
		work(s)
	}
}

// manyNames compares writers who share a state with writers who have one each.
func manyNames() {
	const each = 100
	printRow := func(title, store string) {
		rate := func(state func(writer int) string) string {
			took := inParallel(each, func(writer int) []string {
				return []string{"stateup", "apply", state(writer), counterUpdate, "--store", store}
			})
			return fmt.Sprintf("%.0f", 16*each/took.Seconds())
		}
		row(title, rate(func(int) string { return "@one" }), rate(func(writer int) string { return fmt.Sprint("@many/", writer) }))
		if counter("@one", "--store", store) != 16*each {
			log.Panic("updates were lost")
		}
	}
	header("Commits a second, from 16 writers", "on one state", "on 16 states")
	printRow("directory", "store")
	onServer(func(s server) { printRow(s.program+", syncing always", s.url()) })()
}

// load puts a state on the server as @s, and returns its size.
func load(s server, users int) int {
	state := recommender(users)
	save("state.json", state)
	run("stateup", "apply", "@s", "state.json", "--type", "merge-patch", "--compact", "--store", s.url())
	return len(state)
}

// serverCommits shows what one increment costs. commits is a multiple of 16.
func serverCommits(s server, users, commits int) {
	size := load(s, users)
	start := counter("@s", "--store", s.url())
	increment := []string{"stateup", "apply", "@s", counterUpdate, "--store", s.url()}
	alone := s.measure(func() {
		for range commits {
			run(increment...)
		}
	})
	together := s.measure(func() { inParallel(commits/16, func(int) []string { return increment }) })
	following := followInLockstep(s, commits)
	if counter("@s", "--store", s.url()) != start+3*commits+1 {
		log.Panic("updates were lost")
	}

	header(fmt.Sprintf("%d KB on %s", size/1000, s.program), "Commits a second", "Bytes up for each", "Bytes down for each")
	printRow := func(title string, used usage) {
		count := int64(commits)
		row(title, fmt.Sprintf("%.1f", float64(commits)/used.took.Seconds()), fmt.Sprint(used.uploaded/count), fmt.Sprint(used.downloaded/count))
	}
	printRow("one writer, a call for each commit", alone)
	printRow("16 such writers", together)
	printRow("one `--follow`, an update at a time", following)
	fmt.Println()
	atLeast("the rate of 16 writers, over that of one", ratio(alone.took, together.took), 0.8)
}

// followInLockstep measures commits by a process that already holds the state, for which it makes one more first.
func followInLockstep(s server, commits int) usage {
	command := exec.Command("stateup", "apply", "@s", "--follow", "--print", counterPath, "--store", s.url())
	input := must(command.StdinPipe())
	printed := bufio.NewReader(must(command.StdoutPipe()))
	check(command.Start())
	commit := func() {
		must(io.WriteString(input, counterUpdate+"\n"))
		must(printed.ReadString('\n'))
	}
	commit()
	used := s.measure(func() {
		for range commits {
			commit()
		}
	})
	check(input.Close())
	check(command.Wait())
	return used
}

// fairness times a slow batch beside writers who would overtake it for ever, if nobody queued.
func fairness(s server) {
	load(s, mediumUsers)
	save("updates.ndjson", clicks(smallVocabulary))
	batch := newContender("batch", "stateup", "apply", "@s", "updates.ndjson", "--store", s.url())
	race(3, batch)
	alone := batch.took

	ctx, stop := context.WithCancel(context.Background())
	var loops sync.WaitGroup
	for range 2 {
		loops.Go(func() {
			for pace := time.Tick(time.Second / 30); ctx.Err() == nil; <-pace {
				run("stateup", "apply", "@s", counterUpdate, "--store", s.url())
			}
		})
	}
	race(3, batch)
	stop()
	loops.Wait()
	const title = "a batch of %s, beside two loops of up to 30 commits a second each, over its time alone"
	atMost(fmt.Sprintf(title, millis(alone)), ratio(batch.took, alone), 3)
}

// linking shows what the server's client costs a call that never uses it.
func linking() {
	for _, users := range []int{smallUsers, mediumUsers} {
		state := recommender(users)
		save("s.json", state)
		with := newContender("with", "stateup", "apply", "s.json", counterUpdate)
		without := newContender("without", "stateup-files-only", "apply", "s.json", counterUpdate)
		race(501, with, without)
		title := fmt.Sprintf("a call on a file of %d KB, over one without the Valkey client linked", len(state)/1000)
		fmt.Printf("- %s: %s\n", title, times(ratio(with.took, without.took)))
	}
}
