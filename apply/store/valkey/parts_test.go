package valkey_test

import (
	"bytes"
	"errors"
	"io/fs"
	"math/rand/v2"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stateup/stateup/apply/store"
	"github.com/stateup/stateup/apply/store/storetest"
	"github.com/stateup/stateup/scripts/testkit"
)

var (
	newest   = store.Part{Kind: store.Newest}
	entries  = store.Part{Kind: store.Entries, Number: 1}
	snapshot = store.Part{Kind: store.Snapshot, Number: 1}
)

func adding(part store.Part, at int64, data []byte) store.Append {
	return store.Append{Part: part, At: at, Pieces: [][]byte{data}}
}

func recording(write store.RecordWrite) store.Change {
	return func(store.Version) (store.Write, error) { return store.Write{Record: write}, nil }
}

func partFields(server *testkit.Server) []string {
	return slices.DeleteFunc(server.DoAll("HKEYS", key), func(field string) bool { return !strings.HasPrefix(field, "part") })
}

// Two writers, each with what it remembers of the parts, are compared with plain slices.
func TestPartsAgainstAModel(t *testing.T) {
	server := start(t)
	writers := []store.State{open(t, server.URL()), open(t, server.URL())}
	parts := []store.Part{newest, entries, snapshot}
	source := rand.NewChaCha8([32]byte{1})
	random := rand.New(source)
	// Sizes cluster around the edges of pages.
	size := func() int { return max(0, random.IntN(3)*4000*random.IntN(3)+random.IntN(5)-2) }

	model := map[store.Part][]byte{}
	check := func(version store.Version) error {
		part := parts[random.IntN(len(parts))]
		want, exists := model[part]
		offset, length := size(), size()
		if random.IntN(2) == 0 {
			offset = max(0, len(want)-offset)
		}
		got, err := version.Record.Read(part, int64(offset), int64(length))
		want = want[min(offset, len(want)):min(offset+length, len(want))]
		if !bytes.Equal(got, want) || errors.Is(err, fs.ErrNotExist) == exists {
			t.Fatalf("%d bytes from %d of %v are wrong: got %d (%v), want %d", length, offset, part, len(got), err, len(want))
		}
		clear(got) // they are the caller's own
		return nil
	}
	for range 500 {
		writer := writers[random.IntN(5)/4]
		for range random.IntN(4) {
			testkit.Check(t, writer.View(t.Context(), check))
		}
		var write store.RecordWrite
		for range 1 + random.IntN(2) {
			part := parts[random.IntN(len(parts))]
			at := len(model[part])
			if random.IntN(6) == 0 {
				at = min(at, size())
			}
			data := make([]byte, size())
			testkit.Must(source.Read(data))
			write.Before = append(write.Before, adding(part, int64(at), data))
			model[part] = slices.Concat(model[part][:at], data)
		}
		if random.IntN(8) == 0 {
			write.Remove = []store.Part{parts[random.IntN(len(parts))]}
			delete(model, write.Remove[0])
		}
		storetest.MustWrite(t, writer, recording(write))
	}
	storetest.MustWrite(t, writers[0], recording(store.RecordWrite{Remove: parts}))
	if left := partFields(server); len(left) > 0 {
		t.Errorf("%v were left", left)
	}
}

func TestRecordingCostsOnlyWhatItAdds(t *testing.T) {
	server := start(t, "--appendonly", "yes", "--auto-aof-rewrite-percentage", "0")
	storetest.MustWrite(t, open(t, server.URL()), storetest.SetTo("0"))
	storetest.MustWrite(t, open(t, server.URL()), recording(store.RecordWrite{
		Before: []store.Append{adding(newest, 0, []byte("1")), adding(entries, 0, []byte(numbers(10<<20)))},
	}))
	var requests atomic.Int64
	proxy := testkit.Proxy{Intercept: func(testkit.Command) testkit.Fault {
		requests.Add(1)
		return testkit.Fault{}
	}}
	state := open(t, proxy.Start(t, server))
	commit := func(old store.Version) (store.Write, error) {
		size := testkit.Must(old.Record.Size(entries))
		testkit.Must(old.Record.Read(newest, 0, 512))
		testkit.Must(old.Record.Read(entries, 0, 512))
		testkit.Must(old.Record.Read(entries, size-512, 512))
		write, err := storetest.Increment(old)
		write.Record.Before = []store.Append{adding(entries, size, bytes.Repeat([]byte("e"), 300))}
		return write, err
	}
	logged := logSize(server)
	storetest.MustWrite(t, state, commit)
	if traffic, logged := proxy.Uploaded.Load()+proxy.Downloaded.Load(), logSize(server)-logged; traffic > 30_000 || logged > 10_000 {
		t.Errorf("the first commit moved %d bytes, and made the server log %d", traffic, logged)
	}

	requests.Store(0)
	const commits = 100
	for range commits {
		storetest.MustWrite(t, state, commit)
	}
	if got := requests.Load(); got > 2*commits+20 { // with some room for renewals
		t.Errorf("%d more commits took %d requests", commits, got)
	}
	mustDelete(t, state)
	if left := partFields(server); len(left) > 0 {
		t.Errorf("%.200v were left", left)
	}
}

// Otherwise a reader could never tell a busy state's history from a damaged one.
func TestReaderSeesWhereItsOwnVersionEnds(t *testing.T) {
	server := start(t)
	writer := open(t, server.URL())
	storetest.MustWrite(t, writer, recording(store.RecordWrite{Before: []store.Append{adding(entries, 0, []byte("one"))}}))
	testkit.Check(t, open(t, server.URL()).View(t.Context(), func(version store.Version) error {
		storetest.MustWrite(t, writer, recording(store.RecordWrite{Before: []store.Append{adding(entries, 3, []byte("two"))}}))
		got, err := version.Record.Read(entries, 0, 100)
		if string(got) != "one" {
			t.Errorf("it reads %q", got)
		}
		return err
	}))
}

func TestSnapshotIsCopiedOnTheServer(t *testing.T) {
	server := start(t)
	large := []byte(numbers(5 << 20))
	storetest.MustWrite(t, open(t, server.URL()), storetest.SetTo(string(large)))
	var proxy testkit.Proxy
	next := slices.Concat(large[:1000], []byte("new"), large[1000:])
	storetest.MustWrite(t, open(t, proxy.Start(t, server)), func(store.Version) (store.Write, error) {
		return store.Write{Pieces: [][]byte{next}, Record: store.RecordWrite{After: []store.Append{adding(snapshot, 0, next)}}}, nil
	})
	if sent := proxy.Uploaded.Load(); sent > 2000 {
		t.Errorf("%d bytes were sent", sent)
	}
	if kept := figure(server, "used_memory_vm_eval"); kept > len(large) {
		t.Errorf("the script has left %d bytes in the server's memory", kept)
	}
	testkit.Check(t, open(t, server.URL()).View(t.Context(), func(version store.Version) error {
		got, err := version.Record.Read(snapshot, 0, 1<<62)
		if !bytes.Equal(got, next) {
			t.Errorf("the snapshot has %d bytes, and is not the state", len(got))
		}
		return err
	}))
}

func TestStateAndHistoryCommitTogether(t *testing.T) {
	server := start(t)
	both := func(at int64) store.Change {
		return func(old store.Version) (store.Write, error) {
			write, err := storetest.Increment(old)
			write.Record.Before = []store.Append{adding(entries, at, []byte("entry "))}
			return write, err
		}
	}
	state := open(t, faultOnce(t, server, "commit", loseReply(func() {})))
	storetest.MustWrite(t, state, both(0))
	fails(t, state, time.Minute, both(7), store.NotWritten, "has lost the end")
	server.Do("CONFIG", "SET", "maxmemory", "1")
	fails(t, state, time.Minute, both(6), store.NotWritten, "OOM")
	if got := server.DoAll("HMGET", key, "state", "part:00000001.entries.jsonl:0"); !slices.Equal(got, []string{"1", "entry "}) {
		t.Errorf("the state and the entries are %q", got)
	}

	// Dropping the history is a way out of a full server.
	storetest.MustWrite(t, state, recording(store.RecordWrite{Remove: []store.Part{entries}}))
	if left := partFields(server); len(left) > 0 {
		t.Errorf("%v were left", left)
	}
}
