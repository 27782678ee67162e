//go:build linux

package system

import (
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stateup/stateup/scripts/testkit"
)

func eachSignal(t *testing.T, test func(t *testing.T, d *testkit.Dir, signal syscall.Signal)) {
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM} {
		t.Run(signal.String(), func(t *testing.T) { test(t, start(t), signal) })
	}
}

func TestSignalWhileWaiting(t *testing.T) {
	eachSignal(t, func(t *testing.T, d *testkit.Dir, signal syscall.Signal) {
		defer holdLock(d)()
		p := d.Command("stateup", "apply", "s.json", add).Begin()
		awaitBlocked(t, p)
		testkit.Check(t, p.Process.Signal(signal))
		endedBy(t, p, signal)
		settled(d, zero)
	})
}

// strace holds up one sync, and the signal comes meanwhile.
func TestSignalWhileWriting(t *testing.T) {
	testkit.NeedPrograms(t, "strace")
	interrupt := func(d *testkit.Dir, signal syscall.Signal, slowFile string, reached func() bool) *testkit.Process {
		p := d.Command("strace", "-DDfqq", "-o", "/dev/null", "-P", slowFile, "-e", "inject=fsync:delay_exit=3s",
			"stateup", "apply", d.File("s.json"), add).Begin()
		testkit.Eventually(d.T, "it is writing", reached)
		testkit.Check(d.T, p.Process.Signal(signal))
		return p
	}
	t.Run("before the rename", func(t *testing.T) {
		eachSignal(t, func(t *testing.T, d *testkit.Dir, signal syscall.Signal) {
			endedBy(t, interrupt(d, signal, d.File(draftName(d)), func() bool { return len(d.Temporaries()) == 2 }), signal)
			settled(d, zero)
		})
	})
	t.Run("after the rename", func(t *testing.T) {
		eachSignal(t, func(_ *testing.T, d *testkit.Dir, signal syscall.Signal) {
			interrupt(d, signal, d.Path, func() bool { return d.Read("s.json") == one }).Finish().Exits(5, "was committed")
			settled(d, one)
		})
	})
}

func TestSignalWhilePrinting(t *testing.T) {
	eachSignal(t, func(t *testing.T, d *testkit.Dir, signal syscall.Signal) {
		d.Write("s.json", `{"s":"`+strings.Repeat("x", 1<<20)+`"}`)
		p, _, output := converse(d, "apply", "s.json", add, "--print", "s")
		testkit.Must(output.ReadByte())
		d.Stateup("int.add", "s.json", "n", "1", "--lock-timeout", "0").Prints("2") // it has unlocked
		testkit.Check(t, p.Process.Signal(signal))
		p.Finish().Exits(5, "was committed")
	})
}

func TestSignalUnderFollowCommitsWholeDocuments(t *testing.T) {
	eachSignal(t, func(t *testing.T, d *testkit.Dir, signal syscall.Signal) {
		release := holdLock(d)
		p, input, _ := converse(d, "apply", "s.json", "--follow")
		testkit.Must(io.WriteString(input, add+"\n"))
		awaitBlocked(t, p)
		// More than a pipe holds, so the document before it has been read.
		testkit.Must(io.WriteString(input, add+"\n"+`{"unfinished":"`+strings.Repeat("x", 1<<20)))
		testkit.Check(t, p.Process.Signal(signal))
		release()
		p.Finish().Exits(5, "the last line committed is <stdin>:2")
		settled(d, `{"n":2}`)
	})
}

func TestFollowInTheBackgroundOfAScriptHeedsSIGINT(t *testing.T) {
	d := start(t)
	d.Shell(`mkfifo events; stateup apply s.json --follow events &
		exec 3>events; echo "$ADD" >&3
		until stateup if.eq s.json n 1; do sleep 0.01; done
		kill -INT $!; wait $!`).Exits(5, "the last line committed is events:1")
}

// Go's own exit status for this is 2, which would say that nothing was written.
func TestQuitAfterACommit(t *testing.T) {
	d := start(t)
	p, input, output := converse(d, "apply", "s.json", "--follow", "--print", "n")
	testkit.Must(io.WriteString(input, add))
	expectLine(t, output, "1")
	testkit.Check(t, p.Process.Signal(syscall.SIGQUIT))
	endedBy(t, p, syscall.SIGABRT)
}

// ledger is what the writers were told.
type ledger struct {
	mutex        sync.Mutex
	acknowledged []int
	ids          atomic.Int64
}

func (l *ledger) next() (id int, update string) {
	id = int(l.ids.Add(1))
	return id, fmt.Sprintf(`{"ids":{"$list.append":%d},"n":{"$int.add":1}}`+"\n", id)
}

func (l *ledger) acknowledge(id int) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.acknowledged = append(l.acknowledged, id)
}

// wholeState checks that text is a state between two commits, and counts its ids.
func wholeState(t *testing.T, text string) map[int]int {
	var state struct {
		N   int
		IDs []int
	}
	if err := json.Unmarshal([]byte(text), &state); err != nil || state.N != len(state.IDs) {
		t.Errorf("a reader saw half a write: %v", err)
	}
	counts := map[int]int{}
	for _, id := range state.IDs {
		counts[id]++
	}
	return counts
}

func TestAThousandKills(t *testing.T) {
	d := start(t)
	d.Write("s.json", `{"n":0,"ids":[],"padding":"`+strings.Repeat("x", 300_000)+`"}`)
	var book ledger
	var kills, leftovers atomic.Int64
	testkit.Parallel(6, func(worker int) {
		random := rand.New(rand.NewPCG(uint64(worker), 0))
		// The span follows the machine's speed, so that about half of the runs finish.
		span := 10 * time.Millisecond
		doom := func(p *testkit.Process) {
			time.AfterFunc(time.Duration(random.Int64N(int64(span))), func() { _ = p.Process.Kill() })
		}
		for kills.Load() < 1000 && !t.Failed() {
			var result testkit.Result
			switch id, update := book.next(); worker {
			case 0:
				wholeState(t, d.Read("s.json"))
				p := d.Command("stateup", "get", "s.json").Begin()
				doom(p)
				if result = p.Finish(); result.Status == 0 {
					wholeState(t, result.Stdout)
				}
			case 1:
				p, input, output := converse(d, "apply", "s.json", "--follow", "--print", "n")
				doom(p)
				for range 2 {
					_, _ = io.WriteString(input, update) // it may be dead
					if _, err := output.ReadString('\n'); err == nil {
						book.acknowledge(id)
					}
					id, update = book.next()
				}
				_ = input.Close()
				result = p.Finish()
			default:
				p := d.Command("stateup", "apply", "s.json", update).Begin()
				doom(p)
				if result = p.Finish(); result.Status == 0 {
					book.acknowledge(id)
				}
			}
			if result.Status == -1 {
				kills.Add(1)
				leftovers.Add(int64(len(d.Temporaries())))
				span += span / 10
			} else {
				result.Exits(0)
				span -= span / 10
			}
		}
	})
	counts := wholeState(t, d.Read("s.json"))
	for _, id := range book.acknowledged {
		if counts[id] == 0 {
			t.Errorf("%d was acknowledged, and lost", id)
		}
	}
	for id, count := range counts {
		if count > 1 {
			t.Errorf("%d was applied %d times", id, count)
		}
	}
	if len(book.acknowledged) < 100 || leftovers.Load() == 0 {
		t.Errorf("only %d updates were acknowledged, and %d kills met a write", len(book.acknowledged), leftovers.Load())
	}
	d.Write(claim, "")
	d.Write(hidden+"-1.tmp", "left by a killed writer")
	state := d.Read("s.json")
	d.Stateup("apply", "s.json", "{}").Exits(0)
	settled(d, state)
}
