package store_test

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

func name(text string) store.Name { return testkit.Must(store.ParseName(text)) }

func openStore(t *testing.T, location string) store.Store {
	s := testkit.Must(store.Open(location))
	t.Cleanup(s.Close)
	return s
}

func setTo(text string) store.Change {
	return func([]byte) ([][]byte, error) { return [][]byte{[]byte(text)}, nil }
}

func increment(old []byte) ([][]byte, error) {
	n, _ := strconv.Atoi(string(old))
	return setTo(strconv.Itoa(n + 1))(nil)
}

func mustWrite(t *testing.T, state store.State, change store.Change) {
	t.Helper()
	if written, err := state.Update(t.Context(), time.Minute, change); !written || err != nil {
		t.Errorf("written is %v, and the error %v", written, err)
	}
}

func mustHold(t *testing.T, state store.State, want string) {
	t.Helper()
	snapshot, err := state.Read(t.Context())
	testkit.Check(t, err)
	defer snapshot.Close()
	if string(snapshot.Bytes) != want {
		t.Errorf("the state is %.100q, want %.100q", snapshot.Bytes, want)
	}
}

// The contract of State and Store, on every kind of store.
func TestConformance(t *testing.T) {
	for kind, locate := range map[string]func(*testing.T) string{
		"directory": func(t *testing.T) string { return t.TempDir() + "/not/yet" },
		"server":    func(t *testing.T) string { return testkit.StartServer(t).URL() },
		"socket": func(t *testing.T) string {
			socket := testkit.NewDir(t).File("s")
			testkit.StartServer(t, "--unixsocket", socket)
			return "unix://" + socket + "?db=3"
		},
		"cluster": func(t *testing.T) string { return testkit.StartCluster(t)[0].URL() },
	} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			s := openStore(t, locate(t))
			t.Run("list", func(t *testing.T) { testList(t, s) })
			for rule, test := range map[string]func(*testing.T, store.State){
				"create": testCreate, "no-write": testNoWrite, "race": testRace, "timeout": testTimeout, "stamp": testStamp,
			} {
				t.Run(rule, func(t *testing.T) { test(t, s.State(name("@t/"+rule))) })
			}
		})
	}
}

func testList(t *testing.T, s store.Store) {
	if names, err := s.List(t.Context(), ""); len(names) > 0 || err != nil {
		t.Errorf("a new store lists %v, %v", names, err)
	}
	want := []string{"@a", "@a.json/b", "@a/b", "@a/b.json.lock/c", "@a/b/c", "@b-_0", "@c", "@d", "@e"}
	for _, text := range want {
		mustWrite(t, s.State(name(text)), setTo(text))
	}
	for _, text := range want {
		mustHold(t, s.State(name(text)), text)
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
		mustWrite(t, state, func(old []byte) ([][]byte, error) {
			if (old == nil) != (i == 0) {
				t.Errorf("write %d found %#v", i, old)
			}
			return setTo(next)(nil)
		})
		mustHold(t, state, next)
	}
	mustWrite(t, state, func(old []byte) ([][]byte, error) { return [][]byte{old[1:], nil, old[:1]}, nil })
	mustHold(t, state, large[1:]+large[:1])
}

func testNoWrite(t *testing.T, state store.State) {
	mustWrite(t, state, setTo("same"))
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
	if written, err := state.Update(ctx, 0, func([]byte) ([][]byte, error) { cancel(); return setTo("other")(nil) }); written || err == nil {
		t.Errorf("once called off, written is %v, and the error %v", written, err)
	}
	mustHold(t, state, "same")
}

func testRace(t *testing.T, state store.State) {
	testkit.Parallel(16, func(int) {
		for range 25 {
			mustWrite(t, state, increment)
		}
	})
	mustHold(t, state, "400")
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
		count(state.Update(t.Context(), 20*time.Millisecond, increment))
		return increment(old)
	}))
	if wins.Load() != 1 {
		t.Errorf("%d got in", wins.Load())
	}
	mustWrite(t, state, increment) // whoever gave up has not kept the lock
	mustHold(t, state, "2")
}

func testStamp(t *testing.T, state store.State) {
	seen := map[string]bool{}
	for range 9 {
		stamp := testkit.Must(state.Stamp(t.Context()))
		if seen[stamp] {
			t.Errorf("the stamp %q came again after a write", stamp)
		}
		seen[stamp] = true
		mustWrite(t, state, increment)
	}
}
