package valkey_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stateup/stateup/apply/store"
	"github.com/stateup/stateup/apply/store/storetest"
	"github.com/stateup/stateup/scripts/testkit"
)

// outlast checks that every kind of call outlasts a disturbance, which end ends.
// Some of the callers were connected before it began.
func outlast(t *testing.T, server *testkit.Server, begin, end func()) {
	writer, watcher := open(t, server.URL()), open(t, server.URL())
	storetest.MustWrite(t, writer, storetest.SetTo("0"))
	testkit.Must(watcher.Stamp(t.Context()))

	begin()
	var calls sync.WaitGroup
	calls.Go(func() { storetest.MustWrite(t, writer, storetest.Increment) })
	calls.Go(func() { storetest.MustWrite(t, open(t, server.URL()), storetest.Increment) })
	calls.Go(func() {
		if _, err := watcher.Stamp(t.Context()); err != nil {
			t.Error(err)
		}
	})
	time.Sleep(time.Second)
	end()
	calls.Wait()
	storetest.MustHold(t, watcher, "2")
}

func TestRestartIsWaitedOut(t *testing.T) {
	server := start(t, "--appendonly", "yes", "--appendfsync", "always")
	outlast(t, server, server.Kill, server.Start)
}

func awaitReply(t *testing.T, server *testkit.Server, start string) {
	testkit.Eventually(t, "the server says "+start, func() bool { return strings.HasPrefix(server.Do("HLEN", key), start) })
}

func TestBusyIsWaitedOut(t *testing.T) {
	server := start(t, "--busy-reply-threshold", "10")
	outlast(t, server, func() {
		go server.Do("EVAL", "while true do end", "0")
		awaitReply(t, server, "-BUSY")
		fails(t, open(t, server.URL()), 0, storetest.Increment, store.NotWritten, "BUSY")
	}, func() { server.Do("SCRIPT", "KILL") })
}

func TestLoadingIsWaitedOut(t *testing.T) {
	server := start(t, "--enable-debug-command", "yes", "--rdbcompression", "no",
		"--key-load-delay", "20000", "--loading-process-events-interval-bytes", "1024")
	server.Do("DEBUG", "POPULATE", "1000", "filler", "1024")
	outlast(t, server, func() {
		go server.Do("DEBUG", "RELOAD")
		awaitReply(t, server, "-LOADING")
	}, func() { server.Do("CONFIG", "SET", "key-load-delay", "0") })
}

func TestRestartBetweenReadAndCommit(t *testing.T) {
	server := start(t, "--appendonly", "yes", "--appendfsync", "always")
	restarted := make(chan struct{})
	runs := 0
	storetest.MustWrite(t, open(t, server.URL()), func(old store.Version) (store.Write, error) {
		runs++
		server.Kill()
		time.AfterFunc(300*time.Millisecond, func() { server.Start(); close(restarted) })
		return storetest.Increment(old)
	})
	<-restarted
	storetest.MustHold(t, open(t, server.URL()), fmt.Sprint(runs))
}

func TestServerThatStaysDown(t *testing.T) {
	server := start(t)
	state := open(t, server.URL())
	server.Kill()
	fails(t, state, 100*time.Millisecond, storetest.Increment, store.NotWritten, server.Address(), "connection refused")
	_, err := state.Stamp(t.Context())
	mustSay(t, err, "connection refused")

	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if outcome, err := state.Update(ctx, time.Hour, storetest.Increment); outcome != store.NotWritten || !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("once called off, the outcome is %v, and the error %v", outcome, err)
	}
}

func TestSilentConnectionIsReplaced(t *testing.T) {
	server := start(t)
	silent := faultOnce(t, server, "commit", loseReply(func() { <-t.Context().Done() }))
	storetest.MustWrite(t, open(t, silent), storetest.Increment)
	storetest.MustHold(t, open(t, server.URL()), "1")
}

// Each transfer takes longer than the client library's own limit of ten seconds,
// and the lease must last throughout.
func TestSlowTransfers(t *testing.T) {
	t.Parallel()
	const rate = 2 << 20
	large := strings.Repeat("x", 11*rate)
	t.Run("download", func(t *testing.T) {
		server := start(t)
		storetest.MustWrite(t, open(t, server.URL()), storetest.SetTo(large))
		storetest.MustHold(t, open(t, (&testkit.Proxy{BytesPerSecond: rate}).Start(t, server)), large)
	})
	t.Run("upload", func(t *testing.T) {
		server := start(t)
		slow := testkit.Proxy{BytesPerSecond: rate}
		var other sync.WaitGroup
		storetest.MustWrite(t, open(t, slow.Start(t, server)), func(store.Version) (store.Write, error) {
			other.Go(func() { storetest.MustWrite(t, open(t, server.URL()), appending("!")) })
			return storetest.Pieces([]byte(large))
		})
		other.Wait()
		storetest.MustHold(t, open(t, server.URL()), large+"!")
		if sent := slow.Uploaded.Load(); sent > int64(len(large))+1<<20 {
			t.Errorf("%d bytes were sent", sent)
		}
	})
}
