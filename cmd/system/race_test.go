//go:build linux

package system

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stateup/stateup/scripts/testkit"
)

func TestSixteenWritersLoseNothing(t *testing.T) {
	race := func(d *testkit.Dir, names ...string) {
		testkit.Parallel(16, func(worker int) {
			for range 25 {
				d.Stateup("apply", names[worker%len(names)], add).Exits(0)
			}
		})
		d.Stateup("get", names[0], "n").Prints("400")
	}
	t.Run("a missing file, also through a link", func(t *testing.T) {
		d := start(t)
		testkit.Check(t, os.Symlink("new.json", d.File("link.json")))
		race(d, "new.json", "link.json")
		if target, err := os.Readlink(d.File("link.json")); target != "new.json" {
			t.Errorf("the link did not stay: %v", err)
		}
	})
	testkit.OnBothStores(t, func(_ *testing.T, d *testkit.Dir) { race(d, "@a/b/c") })
}

func TestOneClaimantWins(t *testing.T) {
	d := start(t)
	statuses := make([]int, 16)
	testkit.Parallel(16, func(worker int) {
		statuses[worker] = d.Stateup("apply", "s.json", fmt.Sprintf(`{"n":{"$if.eq":0,"$value.set":1},"by":%d}`, worker)).Status
	})
	settled(d, fmt.Sprintf(`{"n":1,"by":%d}`, slices.Index(statuses, 0)))
	if slices.Sort(statuses); statuses[1] != 3 || statuses[15] != 3 {
		t.Errorf("the statuses are %v", statuses)
	}
}

func TestWorkersTakeEachJobOnce(t *testing.T) {
	d := start(t)
	var jobs, taken []string
	for i := range 120 {
		jobs = append(jobs, fmt.Sprintf("job-%03d", i))
	}
	d.Stateup("value.set", "s.json", "queue", string(testkit.Must(json.Marshal(jobs)))).Exits(0)
	var mutex sync.Mutex
	testkit.Parallel(4, func(int) {
		own := d.Shell(`while job=$(stateup list.pop s.json queue 0 -r); do echo "$job"; done`).Output()
		mutex.Lock()
		defer mutex.Unlock()
		taken = append(taken, strings.Fields(own)...)
	})
	if slices.Sort(taken); !slices.Equal(taken, jobs) {
		t.Errorf("they took %v", taken)
	}
}

func TestDrainingLosesNoCount(t *testing.T) {
	d := start(t)
	var drained atomic.Int64
	drain := func() {
		drained.Add(int64(testkit.Must(strconv.Atoi(d.Stateup("apply", "s.json", `{"n":0}`, "--print-old", "n").Output()))))
	}
	testkit.Parallel(8, func(worker int) {
		for range 25 {
			if worker < 2 {
				drain()
			} else {
				d.Stateup("int.add", "s.json", "n", "1").Exits(0)
			}
		}
	})
	if drain(); drained.Load() != 6*25 {
		t.Errorf("drained %d", drained.Load())
	}
}

// The writer is the one that the manual shows.
func TestPythonWriterCooperates(t *testing.T) {
	testkit.NeedPrograms(t, "python3")
	d := start(t)
	page := testkit.Must(os.ReadFile("../../docs/safety.md"))
	writer := string(regexp.MustCompile("(?s)```python\n(.*?)```").FindSubmatch(page)[1])
	d.Write("writer.py", strings.ReplaceAll(writer, "state.json", "s.json")+"\nfor _ in range(99):\n    update('s.json', count)\n")
	testkit.Parallel(4, func(worker int) {
		if worker%2 == 0 {
			d.Shell("python3 writer.py").Exits(0)
		} else {
			d.Shell(`for _ in $(seq 100); do stateup apply s.json "$ADD" || exit; done`).Exits(0)
		}
	})
	d.Stateup("get", "s.json", "n").Prints("400")
}

func TestOutsideTextComesBackTheSame(t *testing.T) {
	d := start(t)
	random := rand.New(rand.NewPCG(1, 1))
	parts := []string{".", `"`, "'", `\`, "$", "$value.set", "$int.add", ".add", "{{x}}", "{{k}}", "{{", "}}", "\n", "\t", "\x01", "😀", "é", "0", "-1", " ", "=", "*", "#", "|", "<&>", "NaN", `\u0041`}
	text := func() (text string) {
		for range random.IntN(4) {
			text += parts[random.IntN(len(parts))]
		}
		return text
	}
	for i := range 150 {
		key, value := text(), text()
		args := []string{"--arg", "k=" + key, "--arg", "v=" + value}
		d.Write("s.json", "{}")
		write := [][]string{
			{"apply", "s.json", `{"o":{"{{k}}":"{{v}}"}}`, "--strict"},
			{"value.set", "s.json", "o.{{k}}", `"{{v}}"`},
			{"value.set", "s.json", "o.{{k}}", "-s", "--", value},
		}[i%3]
		d.Stateup(slices.Insert(write, 1, args...)...).Exits(0)
		var state map[string]map[string]string
		testkit.Check(t, json.Unmarshal([]byte(d.Read("s.json")), &state))
		if got, ok := state["o"][key]; !ok || got != value || len(state["o"]) != 1 {
			t.Fatalf("%q: %q became %s", key, value, d.Read("s.json"))
		}
		d.Stateup(append([]string{"get", "s.json", "o.{{k}}", "-r"}, args...)...).Prints(value)
	}
}
