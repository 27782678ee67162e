//go:build linux

package system

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gofrs/flock"

	"github.com/stateup/stateup/scripts/testkit"
)

// These tests race stateup against other programs that use the state's folder.

// meanwhile runs step over and over, until stop is called.
func meanwhile(pause time.Duration, step func()) (stop func()) {
	var stopped atomic.Bool
	var group sync.WaitGroup
	group.Go(func() {
		for !stopped.Load() {
			step()
			time.Sleep(pause)
		}
	})
	return func() {
		stopped.Store(true)
		group.Wait()
	}
}

func TestDeletingEverythingBesideTheState(t *testing.T) {
	d := start(t)
	var deleted atomic.Int64
	stop := meanwhile(3*time.Millisecond, func() {
		for _, name := range d.Names() {
			if name != "s.json" && os.RemoveAll(d.File(name)) == nil {
				deleted.Add(1)
			}
		}
	})
	for range 5 { // each round also races to create the state
		testkit.Check(t, os.Remove(d.File("s.json")))
		testkit.Parallel(8, func(int) {
			for range 5 {
				d.Stateup("apply", "s.json", add).Exits(0)
			}
		})
		d.Stateup("get", "s.json", "n").Prints("40")
	}
	stop()
	if deleted.Load() == 0 {
		t.Error("there was never anything to delete")
	}
	d.HoldsOnly("s.json")
}

// appendUnderLockFile adds an ID to the state as version 0.1.0 does, and as a
// script under flock(1) might: it creates s.json.lock, and writes under a fixed name.
func appendUnderLockFile(d *testkit.Dir, id int) {
	lock := flock.New(d.File("s.json.lock"))
	testkit.Check(d.T, lock.Lock())
	defer lock.Close()
	if err := os.Remove(d.File(oldTemporary)); !errors.Is(err, fs.ErrNotExist) {
		testkit.Check(d.T, err)
	}
	var state struct {
		N   int   `json:"n"`
		IDs []int `json:"ids"`
	}
	testkit.Check(d.T, json.Unmarshal([]byte(d.Read("s.json")), &state))
	state.N++
	state.IDs = append(state.IDs, id)
	d.Write(oldTemporary, string(testkit.Must(json.Marshal(state))))
	time.Sleep(time.Millisecond) // for its sync
	testkit.Check(d.T, os.Rename(d.File(oldTemporary), d.File("s.json")))
}

func TestLockFileUsersWhoArriveLate(t *testing.T) {
	d := start(t)
	for round := range 25 {
		d.Write("s.json", `{"n":0,"ids":[]}`)
		var book ledger
		var doubts atomic.Int64
		testkit.Parallel(5, func(worker int) {
			if worker == 0 {
				testkit.Eventually(t, "a write has been made", func() bool { return !strings.Contains(d.Read("s.json"), "[]") })
			}
			for range 3 {
				id, update := book.next()
				if worker == 0 {
					appendUnderLockFile(d, id)
				} else if result := d.Stateup("apply", "s.json", update); result.Status != 0 {
					result.Exits(5, "s.json.lock")
					doubts.Add(1)
					continue
				}
				book.acknowledge(id)
			}
		})
		counts := wholeState(t, d.Read("s.json"))
		for _, id := range book.acknowledged {
			if counts[id] > 1 || counts[id] == 0 && doubts.Load() == 0 {
				t.Errorf("round %d: %d was applied %d times, and nobody was warned", round, id, counts[id])
			}
		}
		d.HoldsOnly("s.json", "s.json.lock")
		testkit.Check(t, os.Remove(d.File("s.json.lock")))
	}
}

// stalled starts an increment that strace holds up before it first makes one of these calls on path.
func stalled(d *testkit.Dir, calls, path string) *testkit.Process {
	testkit.NeedPrograms(d.T, "strace")
	trace := d.T.TempDir() + "/trace"
	p := d.Command("strace", "-DDfqq", "-o", trace, "-P", path, "-e", "trace="+calls,
		"-e", "inject="+calls+":delay_enter=2s:when=1", "stateup", "apply", d.File("s.json"), add).Begin()
	testkit.Eventually(d.T, "it is held up", func() bool {
		text, _ := os.ReadFile(trace)
		return strings.Contains(string(text), path) || strings.Contains(string(text), "sync(")
	})
	return p
}

func TestLockFileAppearsDuringACommit(t *testing.T) {
	t.Run("before the rename", func(t *testing.T) {
		d := start(t)
		p := stalled(d, "fsync", d.File(draftName(d)))
		release := holdLock(d)
		awaitBlocked(t, p)
		d.Write("s.json", `{"n":10}`)
		release()
		p.Finish().Exits(0)
		settled(d, `{"n":11}`)
	})
	t.Run("during the rename", func(t *testing.T) {
		d := start(t)
		p := stalled(d, renames, d.File(draftName(d)))
		defer holdLock(d)()
		p.Finish().Exits(5, "s.json.lock")
		settled(d, one)
	})
}

func TestWriterKilledAtEachStepLeavesNothingForLong(t *testing.T) {
	testkit.NeedPrograms(t, "strace")
	for _, calls := range []string{"flock", "write", "fsync", renames, "unlinkat"} {
		for next, script := range map[string]string{
			"the same state":   `stateup apply s.json {}`,
			"a replaced state": `cp s.json copy; mv copy s.json; stateup apply s.json "$ADD"`,
			"a new state":      `rm s.json; kill_at; stateup apply s.json "$ADD"`,
		} {
			t.Run(calls+" then "+next, func(t *testing.T) {
				d := start(t)
				killAt := fmt.Sprintf(`kill_at() { strace -fqq -o /dev/null -e 'inject=%s:signal=KILL' stateup apply s.json "$ADD" && exit 9; }`, calls)
				d.Shell(killAt + "; kill_at; " + script).Exits(0)
				d.HoldsOnly("s.json")
			})
		}
	}
}

// NFS, for one, has no rename that refuses to overwrite.
func TestNewStateIsPublishedByALink(t *testing.T) {
	testkit.NeedPrograms(t, "strace")
	d := start(t)
	d.Shell(`rm s.json
		create() { strace -fqq -o /dev/null -e inject=renameat2:error=EINVAL:when=1 "$@" stateup apply s.json "$ADD"; }
		create -e inject=unlinkat:signal=KILL; stat -c %h s.json
		stateup int.add s.json n 1; ls -A
		rm s.json; create; stat -c %h s.json; ls -A
	`).Prints("2\n2\ns.json\n1\ns.json")
}

func TestWriteDoesNotListTheFolder(t *testing.T) {
	testkit.NeedPrograms(t, "strace")
	start(t).Shell(`strace -fqq -e signal=none -e trace=/getdents stateup apply s.json "$ADD" 2>&1 | grep -c getdents; true`).Prints("0")
}

// Python's json.dump(state, open(name, "w")) writes like this.
func TestReadersBesideAWriterInPlace(t *testing.T) {
	d := start(t)
	version := func(n int) string {
		member := fmt.Sprintf(`"key%%d": %d, `, n)
		var text strings.Builder
		for i := range 20_000 {
			fmt.Fprintf(&text, member, i)
		}
		return `{` + text.String() + `"last": 0}`
	}
	versions := []string{version(1), version(22222)}
	d.Write("s.json", versions[0])
	d.Write("other.json", "{}")
	time.Sleep(50 * time.Millisecond) // so that its times tell an emptied file from a new one
	turn := 0
	stop := meanwhile(8*time.Millisecond, func() {
		turn++
		d.Write("s.json", versions[turn%2])
	})
	defer stop()
	commands := [][]string{
		{"get", "s.json"}, {"apply", "s.json", "{}", "-o", "-"}, {"diff", "other.json", "s.json"},
		{"len", "s.json"}, {"top", "s.json"}, {"apply", "s.json", add, "-n"},
	}
	testkit.Parallel(len(commands), func(i int) {
		for range 8 {
			result := d.Stateup(commands[i]...)
			if result.Status != 0 {
				result.Exits(1, "s.json")
				continue
			}
			var state map[string]int
			if i < 3 && (json.Unmarshal([]byte(result.Stdout), &state) != nil || len(state) != 20_001 || state["key0"] != state["key19999"]) {
				t.Errorf("%v printed no whole version: %.100s", commands[i], result.Stdout)
			}
		}
	})
}

func TestEmptiedStateIsRefused(t *testing.T) {
	for _, empty := range []string{": > s.json", "echo > s.json", "truncate -s 0 s.json"} {
		t.Run(empty, func(t *testing.T) {
			d := start(t)
			d.Shell("sleep 0.05; " + empty).Exits(0)
			before := d.Read("s.json")
			d.Stateup("apply", "s.json", add).Exits(1, "emptied", "delete it or write {}")
			d.Stateup("get", "s.json").Exits(1, "emptied")
			settled(d, before)
			d.Stateup("apply", "/dev/null", add, "-o", "s.json").Exits(0)
		})
	}
}

func TestStateCreatedEmptyIsNew(t *testing.T) {
	start(t).Shell(`set -e
		touch touched; : > redirected; touch -d 2001-01-01 dated; made=$(mktemp -p .)
		sleep 0.05
		for state in touched redirected dated "$made"; do stateup get "$state"; stateup int.add "$state" n 1; done | xargs
	`).Prints("{} 1 {} 1 {} 1 {} 1")
}

func TestFileWhoseSizeIsWrong(t *testing.T) {
	want := strings.TrimSpace(string(testkit.Must(os.ReadFile("/proc/sys/kernel/pid_max"))))
	start(t).Stateup("get", "/proc/sys/kernel/pid_max").Prints(want)
}

func TestLockDirectoryIsLeftAlone(t *testing.T) {
	start(t).Shell(`mkdir s.json.lock && stateup int.add s.json n 1 && rmdir s.json.lock`).Prints("1")
}

func TestLinkThatTheKernelRefuses(t *testing.T) {
	d := start(t)
	withMounts(d, `
		mkdir m; mount -t tmpfs -o nosymfollow none m
		ln -s ../s.json m/link; ln -s ../new.json m/dangling
		for name in m/link m/dangling; do
			stateup apply $name "$ADD" || echo $?
			stateup apply s.json "$ADD" -o $name || echo $?
		done | xargs
	`).Exits(0, "too many levels of symbolic links").Prints("1 1 1 1")
	d.Holds("s.json", zero)
	d.HoldsOnly("m", "s.json")
}

func TestOutputIsAlwaysRenewed(t *testing.T) {
	start(t).Shell(`set -e
		stateup apply s.json {} -o out.json; touch -d 2001-01-01 out.json
		stateup apply s.json {} -o out.json; find out.json -newermt 2002-01-01
	`).Prints("out.json")
}

func TestDefaultStoreIsPrivate(t *testing.T) {
	start(t).Shell(`umask 022; export XDG_STATE_HOME=$PWD/base
		stateup apply @a/b '{"$if.has": "x"}'; test -e base && exit 9
		stateup apply @a/b "$ADD"; stateup apply @a/b "$ADD" --store shared
		stat -c %a base base/stateup base/stateup/a shared/a | xargs
	`).Prints("700 700 700 755")
}
