//go:build unix

package main

import (
	"bufio"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"time"
)

// verbs times everything else on the large state, against one increment.
func verbs() {
	state := recommender(largeUsers)
	save("s.json", state)
	save("old.json", state)
	run("stateup", "int.add", "old.json", "user_keywords.u70000.keyword3", "1000", "-o", "new.json")
	var contenders []*contender
	for _, line := range []string{
		"apply s.json " + counterUpdate,
		"int.add s.json " + counterPath + " 1",
		"list.append s.json history.u9 7",
		"get s.json " + counterPath,
		"if.exists s.json " + counterPath + " true",
		"ttl s.json " + counterPath,
		"len s.json user_keywords",
		"top s.json score",
		"get s.json",
		"diff old.json new.json",
		`apply s.json --type merge-patch {"score":{"u9":1}} -o -`,
		`apply s.json --type json-patch [{"op":"copy","from":"/score/u1","path":"/history/u9/-"}]`,
		`dict.each s.json score {"$float.mul":0.9}`,
		"apply s.json {} --pretty -o -",
		"apply s.json {} --sort-keys -o -",
	} {
		contenders = append(contenders, newContender(line, append([]string{"stateup"}, strings.Fields(line)...)...))
	}
	race(5, contenders...)
	header("On 93 MB", "median", "against one increment")
	slowestRead, diff := 0.0, 0.0
	for _, c := range contenders {
		cost := ratio(c.took, contenders[0].took)
		switch c.argv[1] {
		case "get", "ttl", "len", "top":
			slowestRead = max(slowestRead, cost)
		case "diff":
			diff = cost
		}
		row("`"+c.name+"`", millis(c.took), times(cost))
	}
	fmt.Println()
	atMost("the slowest read over an increment", slowestRead, 1)
	atMost("diff over an increment", diff, 3)
}

func follow() {
	state := recommender(mediumUsers)
	save("clicks.ndjson", clicks(batchSize))
	contenders := []*contender{
		newContender("stateup", "sh", "-c", "cat clicks.ndjson | stateup apply stateup.json"),
		newContender("follow", "sh", "-c", "cat clicks.ndjson | stateup apply follow.json --follow"),
	}
	for _, c := range contenders {
		c.reset = func() { save(c.name+".json", state) }
	}
	race(7, contenders...)
	took, _ := compare("200,000 updates from a pipe", contenders)
	atMost("--follow over the batch", ratio(took["follow"], took["stateup"]), 2)

	save("follow.json", state)
	command := exec.Command("stateup", "apply", "follow.json", "--follow", "--print", counterPath)
	input, printed := must(command.StdinPipe()), bufio.NewReader(must(command.StdoutPipe()))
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
	fmt.Printf("- a lone update is committed in %s (at most 50 ms: %s)\n", millis(median(delays)), verdict(median(delays) <= 50*time.Millisecond))
}
