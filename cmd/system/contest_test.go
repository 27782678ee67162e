//go:build linux

package system

import (
	"bufio"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/stateup/stateup/scripts/testkit"
)

type contestState struct {
	Clicks, Stars map[string]int
	History       map[string][]int
}

// startContest runs contest.py on random events, whose ids are their indices.
func startContest(t *testing.T, count int) (*testkit.Dir, []event, *testkit.Process, *bufio.Scanner) {
	testkit.NeedPrograms(t, "python3")
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 5))
	var events []event
	var text strings.Builder
	for id := range count {
		events = append(events, event{
			"id": id, "type": choose(random, "click", "click", "rating", "visit"),
			"user": choose(random, words...), "item": choose(random, words...), "stars": 1 + random.IntN(5),
		})
		testkit.Check(t, json.NewEncoder(&text).Encode(events[id]))
	}
	d := testkit.NewDir(t)
	d.Write("events", text.String())
	d.Stateup("track", "s.json").Exits(0)
	p := d.Command(testkit.Must(filepath.Abs("../../scripts/examples/contest.py")), "s.json", "events")
	p.Stdout = nil
	answered := bufio.NewScanner(testkit.Must(p.StdoutPipe()))
	return d, events, p.Begin(), answered
}

// checkContest tallies the events that the state lists, and looks for the answered among them.
func checkContest(t *testing.T, d *testkit.Dir, events []event, answered []string) {
	var got contestState
	testkit.Check(t, json.Unmarshal([]byte(d.Read("s.json")), &got))
	clicks, stars, listed := map[string]int{}, map[string]int{}, map[int]int{}
	for user, ids := range got.History {
		for _, id := range ids {
			e := events[id]
			listed[id]++
			if e["user"] != user || listed[id] > 1 {
				t.Errorf("%v is under %q, for the %d. time", e, user, listed[id])
			}
			if e["type"] == "click" {
				clicks[e["item"].(string)]++
			} else {
				stars[e["item"].(string)] += e["stars"].(int)
			}
		}
	}
	if !maps.Equal(got.Clicks, clicks) || !maps.Equal(got.Stars, stars) {
		t.Errorf("the state has %v and %v, and the tally %v and %v", got.Clicks, got.Stars, clicks, stars)
	}
	for _, text := range answered {
		if id := testkit.Must(strconv.Atoi(text)); events[id]["type"] != "visit" && listed[id] == 0 {
			t.Errorf("%v was answered, and lost", events[id])
		}
	}
}

func TestContestExample(t *testing.T) {
	d, events, p, output := startContest(t, 400)
	var answered []string
	for output.Scan() {
		answered = append(answered, output.Text())
	}
	if result := p.Finish().Exits(0); result.Stderr != "" || len(answered) != len(events) {
		t.Errorf("%d were answered: %s", len(answered), result.Stderr)
	}
	checkContest(t, d, events, answered)

	ratings := len(slices.DeleteFunc(events, func(e event) bool { return e["type"] != "rating" }))
	if log := d.Stateup("log", "s.json", "stars", "--label", "on_rating").Output(); strings.Count(log, "\n")+1 != ratings {
		t.Errorf("for %d ratings, the log is:\n%.500s", ratings, log)
	}
	if sample := d.Command(p.Path).Finish().Output(); !strings.Contains(sample, `"$AAPL": 2`) {
		t.Errorf("its own data gave %s", sample)
	}
}

func TestContestSurvivesAKill(t *testing.T) {
	d, events, p, output := startContest(t, 20_000)
	var answered []string
	for output.Scan() {
		answered = append(answered, output.Text())
		if len(answered) == 200 {
			// The pipe holds fewer ids than are left, so the harness cannot have finished.
			testkit.Check(t, syscall.Kill(childOf(t, p), syscall.SIGKILL))
		}
	}
	p.Finish().Exits(1, "contest: ")
	checkContest(t, d, events, answered)
}

// childOf returns the ID of the one process that p has started.
func childOf(t *testing.T, p *testkit.Process) int {
	for _, path := range testkit.Must(filepath.Glob("/proc/[0-9]*/status")) {
		status, _ := os.ReadFile(path) // it may have ended
		if strings.Contains(string(status), fmt.Sprintf("\nPPid:\t%d\n", p.Process.Pid)) {
			return testkit.Must(strconv.Atoi(filepath.Base(filepath.Dir(path))))
		}
	}
	t.Fatal("it has no child")
	return 0
}
