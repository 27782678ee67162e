package valkey_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stateup/stateup/apply/store"
	"github.com/stateup/stateup/apply/store/storetest"
	"github.com/stateup/stateup/scripts/testkit"
)

// pastTheLease is longer than a lease that is not renewed.
const pastTheLease = 3 * time.Second

func appending(text string) store.Change {
	return func(old store.Version) (store.Write, error) { return storetest.Pieces(old.Bytes, []byte(text)) }
}

func TestFirstInTheQueueGoesNext(t *testing.T) {
	server := start(t)
	holder := open(t, server.URL())
	var waiter sync.WaitGroup
	storetest.MustWrite(t, holder, func(old store.Version) (store.Write, error) {
		waiter.Go(func() { storetest.MustWrite(t, open(t, server.URL()), appending("waiter ")) })
		testkit.Eventually(t, "the waiter insists", func() bool { return strings.Contains(server.Do("HGET", key, "queue"), "!") })
		return appending("holder ")(old)
	})
	storetest.MustWrite(t, holder, appending("holder"))
	waiter.Wait()
	storetest.MustHold(t, holder, "holder waiter holder")
	if left := server.DoAll("HMGET", key, "lease", "queue"); left[0] != "$-1" || left[1] != "$-1" {
		t.Errorf("the lease and the queue are %q", left)
	}
}

func TestSlowChangeRunsOnceBesideBusyWriters(t *testing.T) {
	server := start(t)
	var done atomic.Bool
	var commits atomic.Int64
	var busy sync.WaitGroup
	for range 4 {
		state := open(t, server.URL())
		busy.Go(func() {
			for !done.Load() && !t.Failed() {
				storetest.MustWrite(t, state, storetest.Increment)
				commits.Add(1)
			}
		})
	}
	testkit.Eventually(t, "the others are busy", func() bool { return commits.Load() > 20 })
	runs := 0
	storetest.MustWrite(t, open(t, server.URL()), func(old store.Version) (store.Write, error) {
		runs++
		time.Sleep(pastTheLease)
		return storetest.Increment(old)
	})
	done.Store(true)
	busy.Wait()
	storetest.MustHold(t, open(t, server.URL()), fmt.Sprint(commits.Load()+1))
	if runs != 1 {
		t.Errorf("the slow change ran %d times", runs)
	}
}

func TestWriterThatGivesUpLeavesNothing(t *testing.T) {
	server := start(t)
	refusal := errors.New("refused")
	_, err := open(t, server.URL()).Update(t.Context(), 0, func(store.Version) (store.Write, error) {
		fails(t, open(t, server.URL()), 0, storetest.Increment, store.NotWritten, "timed out", "held the lease")
		ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
		defer cancel()
		if _, err := open(t, server.URL()).Delete(ctx, time.Minute); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("once called off, the error is %v", err)
		}
		if names := testkit.Must(openStore(t, server.URL()).List(t.Context(), "")); len(names) > 0 {
			t.Errorf("a queue is listed as the state %v", names)
		}
		return store.Write{}, refusal
	})
	if keys := server.Do("DBSIZE"); !errors.Is(err, refusal) || keys != ":0" {
		t.Errorf("the error is %v, and DBSIZE %s", err, keys)
	}
}

// The holder's renewals go missing, so to the others it is dead. Then it commits after all.
func TestLapsedLeaseLosesNothing(t *testing.T) {
	server := start(t)
	var cutOff sync.RWMutex
	proxy := testkit.Proxy{Intercept: func(testkit.Command) testkit.Fault {
		if !cutOff.TryRLock() {
			return testkit.Fault{Withhold: true}
		}
		defer cutOff.RUnlock()
		return testkit.Fault{}
	}}
	overtake := sync.OnceFunc(func() {
		cutOff.Lock()
		defer cutOff.Unlock()
		storetest.MustWrite(t, open(t, server.URL()), appending("other "))
	})
	storetest.MustWrite(t, open(t, proxy.Start(t, server)), func(old store.Version) (store.Write, error) {
		overtake()
		return appending("holder")(old)
	})
	storetest.MustHold(t, open(t, server.URL()), "other holder")
}

func TestLateReplyHoldsNobodyUp(t *testing.T) {
	server := start(t)
	late := faultOnce(t, server, "commit", loseReply(func() {
		time.Sleep(time.Second) // for a few renewals
		fails(t, open(t, server.URL()), 0, func(store.Version) (store.Write, error) {
			return store.Write{}, errors.New("its turn came")
		}, store.NotWritten, "its turn came")
	}))
	storetest.MustWrite(t, open(t, late), storetest.Increment)
}

func TestLeaseFromAClockThatWasSetBackLapses(t *testing.T) {
	server := start(t)
	server.Do("HSET", key, "lease", "GONE@99999999999999", "queue", "DEAD@1! ")
	if outcome, err := open(t, server.URL()).Update(t.Context(), 0, storetest.Increment); outcome != store.Written {
		t.Errorf("the outcome is %v, and the error %v", outcome, err)
	}
}

func TestQueueIsNeitherSyncedNorReplicated(t *testing.T) {
	server := start(t, "--appendonly", "yes", "--appendfsync", "always")
	state := open(t, server.URL())
	storetest.MustWrite(t, state, storetest.SetTo("1"))
	before := logSize(server)
	testkit.Must(state.Update(t.Context(), 0, storetest.SetTo("1")))
	if after := logSize(server); after != before {
		t.Errorf("an update that wrote nothing took the server's log from %d to %d bytes", before, after)
	}
}
