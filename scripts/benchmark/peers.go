//go:build unix

package main

import (
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"time"
)

// viaFlock is the pipeline that stateup replaces, on the file tool.json.
func viaFlock(tool, arguments string) *contender {
	script := fmt.Sprintf("%[1]s -c %[2]s >%[1]s.tmp && sync %[1]s.tmp && mv %[1]s.tmp %[1]s.json && sync .", tool, arguments)
	return newContender(tool, "flock", tool+".json.lock", "sh", "-c", script)
}

func jqIncrement(tool string) *contender {
	return viaFlock(tool, "'."+counterPath+" += 1' "+tool+".json")
}

func python(updates string) *contender {
	// Past any wrapper script, which would be timed too.
	interpreter := output("python3", "-c", "import sys; print(sys.executable)")
	return newContender("python3", interpreter, filepath.Join(filepath.Dir(must(exec.LookPath("benchmark"))), "peer.py"), "python3.json", updates)
}

func jqTools() []string {
	return slices.DeleteFunc([]string{"jaq", "jq", "gojq"}, func(tool string) bool { return !installed(tool) })
}

// agree stops the run unless a peer's file holds the same value as stateup's.
func agree(peer *contender) {
	if peer.name == "sqlite3" {
		run("sqlite3", "state.db", "select writefile('sqlite3.json', body) from state")
	}
	const sameValue = "import json,sys; sys.exit(json.load(open(sys.argv[1])) != json.load(open(sys.argv[2])))"
	if exec.Command("stateup", "diff", "--exit-code", "stateup.json", peer.name+".json").Run() == nil {
		return
	}
	// jq writes 2.0 as 2, which diff counts as a difference.
	if exec.Command("python3", "-c", sameValue, "stateup.json", peer.name+".json").Run() != nil {
		log.Fatalf("%s and stateup disagree", peer.name)
	}
}

// compare prints a table of contenders, ours first, and returns their times by name.
func compare(title string, contenders []*contender) (took map[string]time.Duration, ourPeak float64) {
	took = map[string]time.Duration{}
	header(title, "median", "against stateup", "peak memory")
	for i, c := range contenders {
		peak := c.peak()
		if took[c.name] = c.took; i == 0 {
			ourPeak = peak
		} else if c.name != "floor" {
			agree(c)
		}
		row(c.name, millis(c.took), times(ratio(c.took, contenders[0].took)), megabytes(peak))
	}
	fmt.Println()
	return took, ourPeak
}

func increment() {
	save("one.json", counterUpdate+"\n")
	for _, size := range []struct {
		name                string
		users, rounds       int
		overJaq, underFloor float64
	}{{"2 KB", smallUsers, 201, 2.5, 1.3}, {"1 MB", mediumUsers, 101, 4, 1.6}, {"93 MB", largeUsers, 9, 6, 1.7}} {
		state := recommender(size.users)
		ours := newContender("stateup", "stateup", "apply", "stateup.json", counterUpdate)
		contenders := []*contender{ours, newContender("floor", "floor", "floor.json"), newContender("baseline", "baseline", "baseline.json", counterPath)}
		for _, tool := range jqTools() {
			contenders = append(contenders, jqIncrement(tool))
		}
		if installed("python3") {
			contenders = append(contenders, python("one.json"))
		}
		for _, c := range contenders {
			save(c.name+".json", state)
		}
		if installed("sqlite3") {
			_ = os.Remove("state.db") // from the size before
			run("sqlite3", "state.db", "create table state as select cast(readfile('stateup.json') as text) as body")
			contenders = append(contenders, newContender("sqlite3", "sqlite3", "state.db",
				fmt.Sprintf("update state set body = json_set(body, '$.%[1]s', json_extract(body, '$.%[1]s') + 1)", counterPath)))
		}
		race(size.rounds, contenders...)
		took, peak := compare("One increment, "+size.name, contenders)
		if jaq, ok := took["jaq"]; ok {
			atLeast("jaq over stateup", ratio(jaq, ours.took), size.overJaq)
		}
		atMost("stateup over the floor", ratio(ours.took, took["floor"]), size.underFloor)
		if size.users == largeUsers {
			atMost("memory over the file", peak/float64(len(state)), 1.5)
		}
	}
}

const jqBatch = `reduce inputs as $u ($states[0];
	($u.score | keys[0]) as $id
	| reduce ($u.user_keywords[$id] | keys_unsorted[]) as $k (.; .user_keywords[$id][$k] += 1)
	| .history[$id] += [$u.history[$id]["$list.append"]] | .score[$id] += $u.score[$id]["$float.add"])`

func batch() {
	state, updates := recommender(mediumUsers), clicks(batchSize)
	save("clicks.ndjson", updates)
	contenders := []*contender{newContender("stateup", "stateup", "apply", "stateup.json", "clicks.ndjson")}
	if installed("python3") {
		contenders = append(contenders, python("clicks.ndjson"))
	}
	if installed("jaq") { // the fastest of the three
		contenders = append(contenders, viaFlock("jaq", "-n --slurpfile states jaq.json '"+jqBatch+"' clicks.ndjson"))
	}
	for _, c := range contenders {
		c.reset = func() { save(c.name+".json", state) }
	}
	race(7, contenders...)
	took, peak := compare("200,000 updates, 1 MB", contenders)
	if python, ok := took["python3"]; ok {
		atLeast("Python over stateup", ratio(python, took["stateup"]), 3)
	}
	atMost("memory over the input", peak/float64(len(state)+len(updates)), 5)
}

// inParallel has 16 writers run their commands, and returns how long all took.
func inParallel(each int, argv func(writer int) []string) time.Duration {
	var group sync.WaitGroup
	started := time.Now()
	for writer := range 16 {
		group.Go(func() {
			for range each {
				run(argv(writer)...)
			}
		})
	}
	group.Wait()
	return time.Since(started)
}

func counter(state string, flags ...string) int {
	return must(strconv.Atoi(output(append([]string{"stateup", "get", state, counterPath, "--default", "0"}, flags...)...)))
}

func writers() {
	contenders := []*contender{newContender("stateup", "stateup", "apply", "stateup.json", counterUpdate)}
	if installed("jaq") {
		contenders = append(contenders, jqIncrement("jaq"))
	}
	header("16 writers, 400 increments, 1 MB", "time", "lost")
	for _, c := range contenders {
		save(c.name+".json", recommender(mediumUsers))
		before := counter(c.name + ".json")
		c.took = inParallel(25, func(int) []string { return c.argv })
		row(c.name, millis(c.took), fmt.Sprint(before+400-counter(c.name+".json")))
	}
	if fmt.Println(); len(contenders) > 1 {
		atLeast("jaq over stateup", ratio(contenders[1].took, contenders[0].took), 4)
	}
}
