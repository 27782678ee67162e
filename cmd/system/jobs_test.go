//go:build linux

package system

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stateup/stateup/scripts/testkit"
)

func isAlive(processID string) bool {
	stat, err := os.ReadFile("/proc/" + strings.TrimSpace(processID) + "/stat")
	return err == nil && !strings.Contains(string(stat), ") Z ")
}

// awaitLine waits until a file holds a whole line, and returns it.
func awaitLine(d *testkit.Dir, name string) string {
	var text []byte
	testkit.Eventually(d.T, name+" is written", func() bool {
		text, _ = os.ReadFile(d.File(name)) // it may not be there yet
		return strings.HasSuffix(string(text), "\n")
	})
	return strings.TrimSpace(string(text))
}

// The state starts missing, so there is not even a file to lock.
func TestPipeRacesWithApply(t *testing.T) {
	t.Parallel()
	testkit.OnBothStores(t, func(_ *testing.T, d *testkit.Dir) {
		const increment = `echo run >>runs; read n; [ "$n" != null ] || n=0; echo $((n + 1))`
		testkit.Parallel(8, func(worker int) {
			for range 10 {
				if worker%2 == 0 {
					d.Stateup("pipe", "@s", "n", "--", "sh", "-c", increment).Exits(0)
				} else {
					d.Stateup("apply", "@s", add).Exits(0)
				}
			}
		})
		d.Stateup("get", "@s", "n").Prints("80")
		d.Holds("runs", strings.Repeat("run\n", 40))
		d.Stateup("pipe", "@s", "--", "stateup", "apply", "@s", add).Exits(1, "from inside the stateup pipe")
	})
}

func TestPipeKeepsWhatJqRespells(t *testing.T) {
	testkit.NeedPrograms(t, "jq")
	d := start(t)
	const rest = `, "id": 12345678901234567891, "f": [1.0, 1e2, 0.10, NaN, -Infinity], "nan": NaN, "s": "\u00e9\/"}`
	d.Write("s.json", `{"n": 0`+rest)
	d.Stateup("pipe", "s.json", "--", "jq", "-S", ".n += 1").Exits(0)
	settled(d, `{"n": 1`+rest)
	d.Stateup("pipe", "s.json", "nan", "--print", "nan", "--", "echo", "null").Prints("null")
}

func TestPipeDoesNotRunItsCommandTwice(t *testing.T) {
	d := start(t)
	replace := `echo run >>runs; echo "$0" >new; mv new s.json; echo 1`
	d.Stateup("pipe", "s.json", "n", "--", "sh", "-c", replace, `{"n":0,"other":1}`).Exits(0)
	d.Stateup("get", "s.json").Prints(`{"n":1,"other":1}`)
	d.Stateup("pipe", "s.json", "n", "--", "sh", "-c", replace+"0", `{"n":7}`).Exits(1, "n changed while sh ran")
	d.Stateup("get", "s.json").Prints(`{"n":7}`)
	d.Holds("runs", "run\nrun\n")
}

func TestSignalDuringPipeStopsItsCommand(t *testing.T) {
	for name, script := range map[string]string{
		"that ends":    `echo $$ >pid; exec sleep 600`,
		"that answers": `trap 'echo 1; exit 0' INT TERM; echo $$ >pid; while :; do sleep 0.01; done`,
		"that lingers": `trap '' INT TERM; echo 1; echo $$ >pid; exec sleep 600`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			eachSignal(t, func(t *testing.T, d *testkit.Dir, signal syscall.Signal) {
				for _, state := range []string{"s.json", "new.json"} {
					p := d.Command("stateup", "pipe", state, "n", "--", "sh", "-c", script).Begin()
					command := awaitLine(d, "pid")
					testkit.Check(t, p.Process.Signal(signal))
					endedBy(t, p, signal)
					if isAlive(command) {
						t.Error("COMMAND is still running")
					}
					testkit.Check(t, os.Remove(d.File("pid")))
					d.HoldsOnly("s.json")
				}
				settled(d, zero)
			})
		})
	}
}

func TestSignalDuringPipeStopsWhatItsCommandStarted(t *testing.T) {
	for name, script := range map[string]string{
		"that ends":    `sh -c 'echo $$ >pid; exec sleep 600'; echo 1`,
		"that lingers": `(sh -c 'trap "" INT TERM; echo $$ >pid; exec sleep 600'; true) | cat`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			eachSignal(t, func(t *testing.T, d *testkit.Dir, signal syscall.Signal) {
				p := d.Command("stateup", "pipe", "s.json", "n", "--", "sh", "-c", script).Begin()
				started := awaitLine(d, "pid")
				testkit.Check(t, p.Process.Signal(signal))
				testkit.Eventually(t, "it has ended", func() bool { return !isAlive(started) })
				endedBy(t, p, signal)
				d.Holds("s.json", zero)
			})
		})
	}
}

func TestWaitingWorkersTakeEachJobOnce(t *testing.T) {
	t.Parallel()
	testkit.OnBothStores(t, func(t *testing.T, d *testkit.Dir) {
		const worker = `while job=$(stateup list.pop @q jobs 0 --to "taken.$0" --wait 1m -r) && [ "$job" != stop ]; do
			[ "$job" != fatal ] || kill -KILL $$
			echo "$job"
			stateup list.remove @q "taken.$0" -s "$job"
		done`
		var workers []*testkit.Process
		for i := range 4 {
			workers = append(workers, d.Command("sh", "-c", worker, fmt.Sprint("w", i)).Begin())
		}
		var want []string
		for i := range 30 {
			want = append(want, fmt.Sprintf("job%02d", i))
			d.Stateup("list.append", "@q", "jobs", "-s", want[i]).Exits(0)
			if i == 10 {
				d.Stateup("list.append", "@q", "jobs", "-s", "fatal").Exits(0)
			}
		}
		d.Stateup("list.extend", "@q", "jobs", `["stop","stop","stop"]`).Exits(0)
		var done []string
		for i, p := range workers {
			result := p.Finish()
			done = append(done, strings.Fields(result.Stdout)...)
			held := `["stop"]`
			if result.Status == -1 {
				held = `["fatal"]`
			}
			d.Stateup("get", "@q", fmt.Sprint("taken.w", i)).Prints(held)
		}
		slices.Sort(done)
		if !slices.Equal(done, want) {
			t.Errorf("the jobs done are %v", done)
		}
		d.Stateup("get", "@q", "jobs").Prints("[]")
	})
}

func TestWaitEndsWhenAMutexExpires(t *testing.T) {
	t.Parallel()
	testkit.OnBothStores(t, func(_ *testing.T, d *testkit.Dir) {
		const take = `{"owner":{"$if.exists":false,"$value.set":"{{me}}","$ttl.set":"{{lease}}"}}`
		d.Stateup("apply", "@m", take, "--arg", "me=first", "--argjson", "lease=0.5").Exits(0)
		d.Stateup("apply", "@m", take, "--arg", "me=second", "--arg", "lease=1h", "--wait", "1m", "--print", "owner").Prints(`"second"`)
		d.Stateup("rm", "@m").Exits(0)
		d.Stateup("rm", "@m").Exits(3)
	})
}

func TestReplySeesOtherWritersAndTheClock(t *testing.T) {
	t.Parallel()
	testkit.OnBothStores(t, func(t *testing.T, d *testkit.Dir) {
		p, input, output := converse(d, "apply", "@s", "--reply", "--print", "n")
		line := 0
		ask := func(update, value string) {
			t.Helper()
			line++
			testkit.Must(io.WriteString(input, update+"\n"))
			expectLine(t, output, fmt.Sprintf(`{"line":%d,"status":"applied","warnings":[],"values":[%s]}`, line, value))
		}
		ask(add, "1")
		ask(add, "2")
		d.Stateup("int.add", "@s", "n", "5", "--lock-timeout", "0").Prints("7") // of the same size
		ask(add, "8")
		d.Stateup("rm", "@s").Exits(0)
		ask(add, "1")
		ask(`{"n":{"$ttl.set":0.5}}`, "1")
		d.Stateup("if.exists", "@s", "n", "false", "--wait", "1m").Exits(0)
		ask("null", "null")
		testkit.Check(t, input.Close())
		p.Finish().Exits(0)
		d.Stateup("get", "@s").Prints("{}")
	})
}

func TestWatchOutlastsATornFile(t *testing.T) {
	d := start(t)
	p, _, output := converse(d, "get", "s.json", "n", "--watch")
	expectLine(t, output, "0")
	for i, torn := range []string{"", `{"n":`} {
		d.Write("s.json", torn)
		time.Sleep(time.Second) // longer than it gives a writer before it complains
		d.Write("s.json", fmt.Sprintf(`{"n":%d}`, i+1))
		expectLine(t, output, fmt.Sprint(i+1))
	}
	testkit.Check(t, p.Process.Kill())
	p.Finish()
}

// So many warnings go through a file, and none may be lost or out of order.
func TestEveryWarningIsPrinted(t *testing.T) {
	d := start(t)
	const count = 100_000
	d.Write("s.json", `{"l":[`+strings.Repeat(`"",`, count-1)+`""]}`)
	result := d.Stateup("apply", "s.json", `{"l":{"$list.each":{"$int.add":1}}}`).Exits(0)
	printed := strings.Split(strings.TrimSuffix(result.Stderr, "\n"), "\n")
	for i, line := range printed {
		if want := fmt.Sprintf("stateup: warning: <arg 1>:1: l.%d: $int.add needs a number, found a string", i); line != want || len(printed) != count {
			t.Fatalf("line %d of %d is %q", i, len(printed), line)
		}
	}
}

func TestReplyAnswersAFloodInOrder(t *testing.T) {
	d := start(t)
	const count = 40_000
	d.Write("updates", strings.Repeat(add+"\n", count))
	answers := strings.Split(d.Stateup("apply", "s.json", "updates", "--reply", "--print", "n").Output(), "\n")
	for i, answer := range answers {
		if want := fmt.Sprintf(`{"line":%d,"status":"applied","warnings":[],"values":[%[1]d]}`, i+1); answer != want || len(answers) != count {
			t.Fatalf("answer %d of %d is %s", i+1, len(answers), answer)
		}
	}
	settled(d, `{"n":40000}`)
}
