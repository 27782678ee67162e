package valkey_test

import (
	"context"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stateup/stateup/apply/store"
	"github.com/stateup/stateup/apply/store/storetest"
	"github.com/stateup/stateup/scripts/testkit"
)

// faultOnce returns the URL of a proxy on which the first such operation goes wrong.
func faultOnce(t *testing.T, server *testkit.Server, operation string, fault func(testkit.Command) testkit.Fault) string {
	var happened atomic.Bool
	t.Cleanup(func() {
		if !happened.Load() {
			t.Errorf("there was no %s to go wrong", operation)
		}
	})
	proxy := testkit.Proxy{Intercept: func(command testkit.Command) testkit.Fault {
		if command.Operation() == operation && !happened.Swap(true) {
			return fault(command)
		}
		return testkit.Fault{}
	}}
	return proxy.Start(t, server)
}

// loseReply cuts the connection in place of the reply, after running meanwhile.
func loseReply(meanwhile func()) func(testkit.Command) testkit.Fault {
	return func(testkit.Command) testkit.Fault {
		return testkit.Fault{Reply: func(string) string { meanwhile(); return "" }}
	}
}

func TestProxyErrorAfterTheCommit(t *testing.T) {
	server := start(t)
	direct := open(t, server.URL())
	for i, reply := range []string{"-upstream failure\r\n", "-ERR Connection timed out\r\n", "-BUSYBOX is down\r\n", "+OK\r\n"} {
		location := faultOnce(t, server, "commit", func(testkit.Command) testkit.Fault {
			return testkit.Fault{Reply: func(string) string {
				storetest.MustWrite(t, direct, storetest.Increment)
				return reply
			}}
		})
		storetest.MustWrite(t, open(t, location), storetest.Increment)
		storetest.MustHold(t, direct, fmt.Sprint(2*(i+1)))
	}
}

func TestOutcomeIsUnknownWhenNothingIsAnswered(t *testing.T) {
	server := start(t)
	proxy := testkit.Proxy{Intercept: func(command testkit.Command) testkit.Fault {
		if command.Operation() == "commit" || command.Operation() == "withdraw" {
			return testkit.Fault{Reply: func(string) string { return "-upstream failure\r\n" }}
		}
		return testkit.Fault{}
	}}
	fails(t, open(t, proxy.Start(t, server)), 0, storetest.Increment, store.Unknown, "outcome is unknown", "upstream failure")
	storetest.MustHold(t, open(t, server.URL()), "1")
}

// A refusal of the second copy says nothing of the first.
func TestRefusalAfterALostReply(t *testing.T) {
	server := start(t)
	lossy := faultOnce(t, server, "commit", loseReply(func() { server.Do("ACL", "SETUSER", "default", "-@scripting") }))
	fails(t, open(t, lossy), time.Minute, storetest.Increment, store.Unknown, "outcome is unknown", "NOPERM")
}

func TestWithdrawnCommitCannotArriveLate(t *testing.T) {
	server := start(t)
	var delayed atomic.Pointer[testkit.Command]
	proxy := testkit.Proxy{Intercept: func(command testkit.Command) testkit.Fault {
		if command.Operation() == "commit" {
			delayed.Store(&command)
		}
		return testkit.Fault{Withhold: command.Operation() == "commit"}
	}}
	fails(t, open(t, proxy.Start(t, server)), 0, storetest.Increment, store.NotWritten, "the store at")
	if reply := server.DoAll(*delayed.Load()...); reply[0] != "lost" {
		t.Errorf("the late copy gave %q", reply)
	}
}

func TestWritesStayExactAcrossADeletion(t *testing.T) {
	t.Parallel()
	for _, initial := range []string{"", "5"} {
		t.Run("commit on "+initial, func(t *testing.T) {
			server := start(t)
			direct := open(t, server.URL())
			if initial != "" {
				storetest.MustWrite(t, direct, storetest.SetTo(initial))
			}
			storetest.MustWrite(t, open(t, faultOnce(t, server, "commit", loseReply(func() { mustDelete(t, direct) }))), storetest.Increment)
			storetest.MustHold(t, direct, "")
		})
	}
	t.Run("deletion", func(t *testing.T) {
		server := start(t)
		direct := open(t, server.URL())
		storetest.MustWrite(t, direct, storetest.SetTo("old"))
		mustDelete(t, open(t, faultOnce(t, server, "delete", loseReply(func() { storetest.MustWrite(t, direct, storetest.SetTo("new")) }))))
		storetest.MustHold(t, direct, "new")
	})
	t.Run("late copy of a commit that lost", func(t *testing.T) {
		server := start(t)
		var delayed testkit.Command
		state := open(t, faultOnce(t, server, "commit", func(command testkit.Command) testkit.Fault {
			delayed = command
			oldClient{server}.increment()
			return testkit.Fault{Withhold: true}
		}))
		storetest.MustWrite(t, state, storetest.Increment)
		storetest.MustHold(t, state, "2")
		mustDelete(t, state)
		if reply := server.DoAll(delayed...); reply[0] != "lost" {
			t.Errorf("the late copy gave %q", reply)
		}
	})
}

// age makes every token in a hash old enough to forget.
func age(server *testkit.Server, key string) {
	for _, field := range server.DoAll("HKEYS", key) {
		if strings.HasPrefix(field, "done:") {
			server.Do("HSET", key, field, "1")
		}
	}
}

func TestLaterDeletionsSweepUp(t *testing.T) {
	server := start(t)
	s := openStore(t, asUser(t, rulesOfVersion010, server))
	createAndDelete := func(name string) {
		storetest.MustWrite(t, s.State(storetest.Name(name)), storetest.Increment)
		mustDelete(t, s.State(storetest.Name(name)))
	}
	for _, name := range []string{"@old", "@recent", "@back"} {
		createAndDelete(name)
	}
	storetest.MustWrite(t, s.State(storetest.Name("@back")), storetest.SetTo("kept"))
	if names := fmt.Sprint(testkit.Must(s.List(t.Context(), ""))); names != "[@back]" {
		t.Errorf("the names are %s", names)
	}

	for _, key := range []string{"stateup:old", "stateup:back", "stateup::deletions"} {
		age(server, key)
	}
	createAndDelete("@last")
	if old, recent := server.Do("EXISTS", "stateup:old"), server.Do("EXISTS", "stateup:recent"); old != ":0" || recent != ":1" {
		t.Errorf("EXISTS is %s for the old record, and %s for the one with tokens to remember", old, recent)
	}
	storetest.MustHold(t, openStore(t, server.URL()).State(storetest.Name("@back")), "kept")
}

func TestLongTimeoutDoesNotKeepOtherTokens(t *testing.T) {
	server := start(t)
	state := open(t, server.URL())
	testkit.Must(state.Update(t.Context(), 1000*time.Hour, storetest.Increment))
	patient := "done:" + server.Do("HGET", key, "version")
	if until := server.Do("HGET", key, patient); until > fmt.Sprint(time.Now().Add(time.Hour).Unix()) {
		t.Errorf("the token is remembered until %s", until)
	}
	for range 20 {
		storetest.MustWrite(t, state, storetest.Increment)
	}
	age(server, key)
	server.Do("HSET", key, patient, "99999999999") // as version 0.1.0 would have set it
	storetest.MustWrite(t, state, storetest.Increment)

	fields := strings.Join(server.DoAll("HKEYS", key), " ")
	if strings.Count(fields, "done:") != 2 || strings.Count(fields, "log:") != 2 || !strings.Contains(fields, patient) {
		t.Errorf("the fields are %s", fields)
	}
}

func TestFullServer(t *testing.T) {
	server := start(t)
	state := open(t, server.URL())
	storetest.MustWrite(t, state, storetest.Increment)
	age(server, key) // so that the commit has something to delete
	fails(t, state, time.Minute, func(old store.Version) (store.Write, error) {
		server.Do("CONFIG", "SET", "maxmemory", "1") // with the lease held
		return storetest.Increment(old)
	}, store.NotWritten, "OOM")
	fails(t, state, time.Minute, storetest.Increment, store.NotWritten, "OOM")
	storetest.MustHold(t, open(t, server.URL()), "1")
	mustDelete(t, state)
}

func TestUploadOverTheServersLimit(t *testing.T) {
	t.Parallel()
	for _, setting := range []string{"client-query-buffer-limit", "proto-max-bulk-len"} {
		t.Run(setting, func(t *testing.T) {
			state := open(t, start(t, "--"+setting, "1mb").URL())
			storetest.MustWrite(t, state, storetest.SetTo("1"))
			fails(t, state, time.Hour, storetest.SetTo(strings.Repeat("x", 3<<20)), store.NotWritten, setting, "3.1 MB")
			storetest.MustWrite(t, state, storetest.Increment)
			storetest.MustHold(t, state, "2")
		})
	}
}

func TestCommitUnderWayIsFinishedWhenCalledOff(t *testing.T) {
	server := start(t)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	state := open(t, faultOnce(t, server, "commit", loseReply(cancel)))
	if outcome, err := state.Update(ctx, time.Minute, storetest.Increment); outcome != store.Written || err != nil {
		t.Errorf("the outcome is %v, and the error %v", outcome, err)
	}
}
