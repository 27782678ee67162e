// Package storetest is the one suite that every kind of store must pass.
package storetest

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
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
	return func([]byte) ([][]byte, error) { return [][]byte{[]byte(text)}, nil }
}

// Increment adds one to a state that is a number.
func Increment(old []byte) ([][]byte, error) {
	n, _ := strconv.Atoi(string(old))
	return SetTo(strconv.Itoa(n + 1))(nil)
}

// MustWrite fails the test unless the change is written.
func MustWrite(t *testing.T, state store.State, change store.Change) {
	t.Helper()
	if written, err := state.Update(t.Context(), time.Minute, change); !written || err != nil {
		t.Errorf("written is %v, and the error %v", written, err)
	}
}

// MustHold fails the test unless the state is want.
func MustHold(t *testing.T, state store.State, want string) {
	t.Helper()
	snapshot, err := state.Read(t.Context())
	testkit.Check(t, err)
	defer snapshot.Close()
	if string(snapshot.Bytes) != want {
		t.Errorf("the state is %.100q, want %.100q", snapshot.Bytes, want)
	}
}

// Run tests the contract of [store.State] and [store.Store] on an empty store.
func Run(t *testing.T, s store.Store) {
	t.Run("list", func(t *testing.T) { testList(t, s) })
	for rule, test := range map[string]func(*testing.T, store.State){
		"create": testCreate, "no-write": testNoWrite, "race": testRace, "timeout": testTimeout, "stamp": testStamp,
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
	if _, err := state.Read(t.Context()); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("reading nothing gave %v", err)
	}
	large := string(bytes.Repeat([]byte("\x00\xff\r\n"), 2<<20))
	for i, next := range []string{"", large} {
		MustWrite(t, state, func(old []byte) ([][]byte, error) {
			if (old == nil) != (i == 0) {
				t.Errorf("write %d found %#v", i, old)
			}
			return SetTo(next)(nil)
		})
		MustHold(t, state, next)
	}
	MustWrite(t, state, func(old []byte) ([][]byte, error) { return [][]byte{old[1:], nil, old[:1]}, nil })
	MustHold(t, state, large[1:]+large[:1])
}

func testNoWrite(t *testing.T, state store.State) {
	MustWrite(t, state, SetTo("same"))
	refusal := errors.New("refused")
	for want, changes := range map[error][]store.Change{
		nil: {
			func([]byte) ([][]byte, error) { return nil, nil },
			func([]byte) ([][]byte, error) { return [][]byte{[]byte("sa"), []byte("me")}, nil },
		},
		refusal: {func([]byte) ([][]byte, error) { return [][]byte{[]byte("other")}, refusal }},
	} {
		for _, change := range changes {
			if written, err := state.Update(t.Context(), 0, change); written || !errors.Is(err, want) {
				t.Errorf("written is %v, and the error %v", written, err)
			}
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	if written, err := state.Update(ctx, 0, func([]byte) ([][]byte, error) { cancel(); return SetTo("other")(nil) }); written || err == nil {
		t.Errorf("once called off, written is %v, and the error %v", written, err)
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
	count := func(written bool, err error) {
		if written {
			wins.Add(1)
		} else if !errors.Is(err, store.ErrTimeout) {
			t.Errorf("the loser's error is %v", err)
		}
	}
	count(state.Update(t.Context(), 0, func(old []byte) ([][]byte, error) {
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
