//go:build unix

package main

import (
	"bufio"
	"fmt"
	"io"
	"os/exec"
	"time"
)

// follow times the click log under --follow against the same log as one batch.
func follow() {
	state := recommender(mediumUsers)
	save("updates.ndjson", clicks(smallVocabulary))
	batch := newContender("batch", "sh", "-c", "cat updates.ndjson | stateup apply batch.json")
	following := newContender("follow", "sh", "-c", "cat updates.ndjson | stateup apply follow.json --follow")
	startEachRunFrom(state, batch, following)
	race(7, batch, following)
	agree(batch, following)
	printResults("200,000 updates from a pipe", batch, following)

	following.reset()
	fmt.Printf("- a lone update is committed in %s\n", millis(loneUpdateDelay(following.file())))
}

// loneUpdateDelay returns the median time from sending --follow an update to reading its result.
func loneUpdateDelay(state string) time.Duration {
	command := exec.Command("stateup", "apply", state, "--follow", "--print", counterPath)
	input := must(command.StdinPipe())
	printed := bufio.NewReader(must(command.StdoutPipe()))
	check(command.Start())
	var delays []time.Duration
	for range 51 {
		time.Sleep(10 * time.Millisecond)
		sent := time.Now()
		must(io.WriteString(input, counterUpdate+"\n"))
		must(printed.ReadString('\n'))
		delays = append(delays, time.Since(sent))
	}
	check(input.Close())
	check(command.Wait())
	return median(delays)
}
