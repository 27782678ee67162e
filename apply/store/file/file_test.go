//go:build unix

package file_test

import (
	"errors"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gofrs/flock"

	"github.com/stateup/stateup/apply/store"
	"github.com/stateup/stateup/apply/store/file"
	"github.com/stateup/stateup/apply/store/storetest"
	"github.com/stateup/stateup/scripts/testkit"
)

// writeLarge writes a state that will be mapped, being large and not fresh.
func writeLarge(d *testkit.Dir) {
	d.Write("s", strings.Repeat("x", 1<<20))
	testkit.Check(d.T, os.Chtimes(d.File("s"), time.Time{}, time.Now().Add(-time.Hour)))
}

// What a function may do with bytes that another program has just pulled from under it.
func usesOfBytes() map[string]func([]byte) []byte {
	return map[string]func([]byte) []byte{
		"reads them":     func(old []byte) []byte { return []byte{old[len(old)-1], '!'} },
		"passes them on": func(old []byte) []byte { return append(old[:len(old):len(old)], '!') },
		"panics": func(old []byte) []byte {
			if len(old) > 1 {
				panic("these are not the bytes that were checked")
			}
			return []byte("y!")
		},
	}
}

func TestStateWrittenInPlaceIsReadAgain(t *testing.T) {
	for what, use := range usesOfBytes() {
		t.Run(what, func(t *testing.T) {
			d := testkit.NewDir(t)
			rewriteAndUse := func(old store.Version) []byte {
				if len(old.Bytes) > 1 {
					d.Write("s", "y")
				}
				return use(old.Bytes)
			}
			writeLarge(d)
			var got string
			testkit.Check(t, file.New(d.File("s")).View(t.Context(), func(old store.Version) error {
				got = string(rewriteAndUse(old))
				return nil
			}))
			if got != "y!" {
				t.Errorf("the reader got %.20q", got)
			}
			writeLarge(d)
			storetest.MustWrite(t, file.New(d.File("s")), func(old store.Version) (store.Write, error) {
				return storetest.Pieces(rewriteAndUse(old))
			})
			d.Holds("s", "y!")
			d.HoldsOnly("s")
		})
	}
}

func TestStateThatNeverStandsStillIsAnError(t *testing.T) {
	d := testkit.NewDir(t)
	writeLarge(d)
	outcome, err := file.New(d.File("s")).Update(t.Context(), time.Minute, func(old store.Version) (store.Write, error) {
		testkit.Check(t, os.Truncate(d.File("s"), int64(len(old.Bytes)/2)))
		return storetest.Pieces(old.Bytes[1:])
	})
	if outcome != store.NotWritten || err == nil || !strings.Contains(err.Error(), "in place") {
		t.Errorf("the outcome is %v, and the error %v", outcome, err)
	}
	d.HoldsOnly("s")
}

func TestOwnPanicIsNotHidden(t *testing.T) {
	d := testkit.NewDir(t)
	writeLarge(d)
	defer func() {
		if recover() != "a bug" {
			t.Error("the panic was lost")
		}
		storetest.MustWrite(t, file.New(d.File("s")), storetest.Increment) // and the lock is free
	}()
	_, _ = file.New(d.File("s")).Update(t.Context(), 0, func(store.Version) (store.Write, error) { panic("a bug") })
}

func TestWriterStartsAgainAfterAnotherProgram(t *testing.T) {
	for what, c := range map[string]struct{ before, meanwhile, want string }{
		"replaces the state":    {"printf 1 > s", "printf 10 > new; mv new s", "11"},
		"deletes the state":     {"printf 5 > s", "rm s", "1"},
		"creates the state":     {"", "printf 10 > s", "11"},
		"hides its write":       {"printf 1 > s; cp -p s times", "sleep 0.02; printf 7 > s; touch -r times s", "8"},
		"creates the lock file": {"printf 1 > s", "touch s.lock", "2"},
		"renews the lock file":  {"printf 1 > s; touch s.lock", "rm s.lock; touch s.lock", "2"},
	} {
		t.Run(what, func(t *testing.T) {
			d := testkit.NewDir(t)
			d.Shell(c.before).Exits(0)
			runs := 0
			storetest.MustWrite(t, file.New(d.File("s")), func(old store.Version) (store.Write, error) {
				if runs++; runs == 1 {
					d.Shell(c.meanwhile).Exits(0)
				}
				return storetest.Increment(old)
			})
			d.Holds("s", c.want)
			if runs != 2 || len(d.Temporaries()) > 0 {
				t.Errorf("it ran %d times, and left %v", runs, d.Temporaries())
			}
		})
	}
}

func TestExclusiveCreatorsRunOnce(t *testing.T) {
	d := testkit.NewDir(t)
	var runs atomic.Int32
	testkit.Parallel(8, func(int) {
		_, err := file.New(d.File("s")).Update(store.Exclusive(t.Context()), time.Minute, func(old store.Version) (store.Write, error) {
			runs.Add(1)
			time.Sleep(5 * time.Millisecond)
			return storetest.Increment(old)
		})
		if err != nil {
			t.Error(err)
		}
	})
	if runs.Load() != 8 {
		t.Errorf("8 changes ran %d times", runs.Load())
	}
	d.Holds("s", "8")
	d.HoldsOnly("s")
}

// The holder of an old version's lock is a writer that was stopped while it queued.
func TestWriterDoesNotWaitForAnOldVersion(t *testing.T) {
	d := testkit.NewDir(t)
	d.Write("s", "1")
	stopped := flock.New(d.File("s"))
	testkit.Check(t, stopped.Lock())
	defer stopped.Close()
	d.Write("next", "10")
	time.AfterFunc(100*time.Millisecond, func() { _ = os.Rename(d.File("next"), d.File("s")) })
	storetest.MustWrite(t, file.New(d.File("s")), storetest.Increment)
	d.Holds("s", "11")
}

func TestFailedCallLeavesNothing(t *testing.T) {
	d := testkit.NewDir(t)
	refuse := func(store.Version) (store.Write, error) { return store.Write{}, errors.New("refused") }
	for _, state := range []store.State{file.New(d.File("s")), file.Directory(d.File("store")).State(storetest.Name("@a/b"))} {
		if _, err := state.Update(t.Context(), 0, refuse); err == nil {
			t.Error("the error was lost")
		}
	}
	d.HoldsOnly()
}

func TestLongestName(t *testing.T) {
	d := testkit.NewDir(t)
	name := strings.Repeat("n", 255)
	state := file.New(d.File(name))
	storetest.MustWrite(t, state, func(old store.Version) (store.Write, error) {
		write, err := storetest.Increment(old)
		write.Record.Before = []store.Append{{Part: store.Part{Kind: store.Newest}}}
		return write, err
	})
	storetest.MustWrite(t, state, storetest.Increment)
	d.Holds(name, "2")
	testkit.Must(state.Delete(t.Context(), 0))
	d.HoldsOnly()
}

func TestDeleteSparesFilesThatAreNotOurs(t *testing.T) {
	d := testkit.NewDir(t)
	d.Shell("printf 1 > s; touch s.lock; mkdir s.history; echo mine > s.history/1.json; touch s.history/00000001.entries.jsonl").Exits(0)
	testkit.Must(file.New(d.File("s")).Delete(t.Context(), 0))
	d.Shell("find . -type f | sort | xargs").Prints("./s.history/1.json ./s.lock")
}

func TestLinkIsFollowedFromWhereItReallyIs(t *testing.T) {
	d := testkit.NewDir(t)
	d.Shell("mkdir -p real/inner; ln -s real/inner alias; ln -s ../state real/inner/dangling; ln -s loop loop").Exits(0)
	storetest.MustWrite(t, file.New(d.File("alias/dangling")), storetest.Increment)
	d.Holds("real/state", "1")

	t.Chdir(d.File("alias"))
	if one, other := file.New("dangling").Identity(), file.New(d.File("real/state")).Identity(); one != other {
		t.Errorf("one state is both %s and %s", one, other)
	}
	if _, err := file.New(d.File("loop")).Update(t.Context(), 0, storetest.Increment); err == nil {
		t.Error("a loop of links was accepted")
	}
}
