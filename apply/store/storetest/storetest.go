// Package storetest is the one suite that every kind of store must pass.
package storetest

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stateup/stateup/apply/store"
	"github.com/stateup/stateup/scripts/testkit"
)

// Name parses a name that is known to be valid.
func Name(text string) store.Name { return testkit.Must(store.ParseName(text)) }

// SetTo is the change that replaces a state by text.
func SetTo(text string) store.Change {
	return func(store.Version) (store.Write, error) { return Pieces([]byte(text)) }
}

// Increment adds one to a state that is a number.
func Increment(old store.Version) (store.Write, error) {
	n, _ := strconv.Atoi(string(old.Bytes))
	return SetTo(strconv.Itoa(n + 1))(store.Version{})
}

// MustWrite fails the test unless the change is written.
func MustWrite(t *testing.T, state store.State, change store.Change) {
	t.Helper()
	if outcome, err := state.Update(t.Context(), time.Minute, change); outcome != store.Written || err != nil {
		t.Errorf("the outcome is %v, and the error %v", outcome, err)
	}
}

// MustHold fails the test unless the state is want.
func MustHold(t *testing.T, state store.State, want string) {
	t.Helper()
	var got string
	testkit.Check(t, state.View(t.Context(), func(version store.Version) error {
		got = string(version.Bytes)
		return nil
	}))
	if got != want {
		t.Errorf("the state is %.100q, want %.100q", got, want)
	}
}

// Pieces is the result of a change that writes these pieces.
func Pieces(pieces ...[]byte) (store.Write, error) { return store.Write{Pieces: pieces}, nil }

func mustBeMissing(t *testing.T, state store.State) {
	t.Helper()
	missing := false
	testkit.Check(t, state.View(t.Context(), func(version store.Version) error {
		missing = !version.Exists && len(version.Bytes) == 0
		return nil
	}))
	if !missing {
		t.Error("there is a state")
	}
}

// Run tests the contract of [store.State] and [store.Store] on an empty store.
func Run(t *testing.T, s store.Store) {
	t.Run("identity", func(t *testing.T) {
		one, same, other := s.State(Name("@one")), s.State(Name("@one")), s.State(Name("@other"))
		if one.Identity() != same.Identity() || one.Identity() == other.Identity() {
			t.Errorf("the identities are %q, %q and %q", one.Identity(), same.Identity(), other.Identity())
		}
	})
	t.Run("list", func(t *testing.T) { testList(t, s) })
	for rule, test := range map[string]func(*testing.T, store.State){
		"create": testCreate, "no-write": testNoWrite, "race": testRace, "timeout": testTimeout, "stamp": testStamp,
		"delete": testDelete,
	} {
		t.Run(rule, func(t *testing.T) { test(t, s.State(Name("@t/"+rule))) })
	}
}

func testList(t *testing.T, s store.Store) {
	if names, err := s.List(t.Context(), ""); len(names) > 0 || err != nil {
		t.Errorf("a new store lists %v, %v", names, err)
	}
	want := []string{"@a", "@a.json/b", "@a/b", "@a/b.json.lock/c", "@a/b/c", "@b-_0", "@c", "@d", "@e"}
	for _, text := range want {
		MustWrite(t, s.State(Name(text)), SetTo(text))
	}
	for _, text := range want {
		MustHold(t, s.State(Name(text)), text)
	}
	if names, err := s.List(t.Context(), ""); fmt.Sprint(names) != fmt.Sprint(want) || err != nil {
		t.Errorf("it lists %v, %v", names, err)
	}
	for prefix, want := range map[string]string{"a/b/": "[@a/b/c]", "a.": "[@a.json/b]", "b": "[@b-_0]", "*": "[]"} {
		if names, err := s.List(t.Context(), prefix); fmt.Sprint(names) != want || err != nil {
			t.Errorf("for %s it lists %v, %v", prefix, names, err)
		}
	}
}

func testCreate(t *testing.T, state store.State) {
	mustBeMissing(t, state)
	large := string(bytes.Repeat([]byte("\x00\xff\r\n"), 2<<20))
	for i, next := range []string{"small", large} {
		MustWrite(t, state, func(old store.Version) (store.Write, error) {
			if old.Exists != (i > 0) {
				t.Errorf("write %d found %#v", i, old)
			}
			return SetTo(next)(store.Version{})
		})
		MustHold(t, state, next)
	}
	MustWrite(t, state, func(old store.Version) (store.Write, error) { return Pieces(old.Bytes[1:], nil, old.Bytes[:1]) })
	MustHold(t, state, large[1:]+large[:1])
}

func testNoWrite(t *testing.T, state store.State) {
	MustWrite(t, state, SetTo("same"))
	refusal := errors.New("refused")
	for want, changes := range map[error][]store.Change{
		nil: {
			func(store.Version) (store.Write, error) { return Pieces() },
			func(store.Version) (store.Write, error) { return Pieces([]byte("sa"), []byte("me")) },
		},
		refusal: {func(store.Version) (store.Write, error) {
			return store.Write{Pieces: [][]byte{[]byte("other")}}, refusal
		}},
	} {
		for _, change := range changes {
			if outcome, err := state.Update(t.Context(), 0, change); outcome != store.NotWritten || !errors.Is(err, want) {
				t.Errorf("the outcome is %v, and the error %v", outcome, err)
			}
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	if outcome, err := state.Update(ctx, 0, func(store.Version) (store.Write, error) { cancel(); return SetTo("other")(store.Version{}) }); outcome != store.NotWritten || err == nil {
		t.Errorf("once called off, the outcome is %v, and the error %v", outcome, err)
	}
	MustHold(t, state, "same")
}

func testRace(t *testing.T, state store.State) {
	testkit.Parallel(16, func(int) {
		for range 25 {
			MustWrite(t, state, Increment)
		}
	})
	MustHold(t, state, "400")
}

// Two updates overlap, and neither may wait: exactly one gets in.
func testTimeout(t *testing.T, state store.State) {
	var wins atomic.Int32
	count := func(outcome store.Outcome, err error) {
		if outcome == store.Written {
			wins.Add(1)
		} else if !errors.Is(err, store.ErrTimeout) {
			t.Errorf("the loser's error is %v", err)
		}
	}
	count(state.Update(t.Context(), 0, func(old store.Version) (store.Write, error) {
		count(state.Update(t.Context(), 20*time.Millisecond, Increment))
		return Increment(old)
	}))
	if wins.Load() != 1 {
		t.Errorf("%d got in", wins.Load())
	}
	MustWrite(t, state, Increment) // whoever gave up has not kept the lock
	MustHold(t, state, "2")
}

func testStamp(t *testing.T, state store.State) {
	seen := map[string]bool{}
	for range 9 {
		stamp := testkit.Must(state.Stamp(t.Context()))
		if seen[stamp] {
			t.Errorf("the stamp %q came again after a write", stamp)
		}
		seen[stamp] = true
		MustWrite(t, state, Increment)
	}
}

func testDelete(t *testing.T, state store.State) {
	MustWrite(t, state, SetTo("41"))
	for _, want := range []store.Outcome{store.Written, store.NotWritten} {
		if outcome, err := state.Delete(t.Context(), 0); outcome != want || err != nil {
			t.Errorf("the outcome is %v, want %v, and the error %v", outcome, want, err)
		}
		mustBeMissing(t, state)
	}
	MustWrite(t, state, Increment)
	MustHold(t, state, "1")
}
