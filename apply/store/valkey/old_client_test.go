package valkey_test

import (
	"crypto/rand"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/stateup/stateup/apply/store"
	"github.com/stateup/stateup/apply/store/storetest"
	"github.com/stateup/stateup/scripts/testkit"
)

// oldClient speaks the protocol of version 0.1.0, with its own script: no lease,
// and the whole state in each commit.
type oldClient struct{ server *testkit.Server }

// read returns the version and the state, which are empty if there is no record.
func (c oldClient) read() (version, state string) {
	const null = "$-1"
	found := c.server.DoAll("HMGET", key, "format", "version", "state")
	if found[0] == null && found[1] == null && found[2] == null {
		return "", ""
	}
	if found[0] != "1" || found[1] == null || found[2] == null {
		panic("version 0.1.0 would refuse the record " + strings.Join(found, " "))
	}
	return found[1], found[2]
}

func (c oldClient) commit(expected, token, state string) (isIn bool) {
	script := testkit.Must(os.ReadFile("../../../testdata/formats/commit-0.1.0.lua"))
	return c.server.Do("EVAL", string(script), "1", key, expected, token, state, "181") == ":1"
}

func (c oldClient) increment() {
	for {
		version, state := c.read()
		n, _ := strconv.Atoi(state)
		if c.commit(version, rand.Text(), strconv.Itoa(n+1)) {
			return
		}
	}
}

func TestOldAndNewClientsLoseNothing(t *testing.T) {
	server := start(t)
	testkit.Parallel(6, func(worker int) {
		state := open(t, server.URL())
		for range 50 {
			if worker%2 == 0 {
				oldClient{server}.increment()
			} else {
				storetest.MustWrite(t, state, storetest.Increment)
			}
		}
	})
	storetest.MustHold(t, open(t, server.URL()), "300")
}

func TestOldClientAcrossADeletion(t *testing.T) {
	server := start(t)
	old, state := oldClient{server}, open(t, server.URL())
	old.commit("", "FIRST", "5")
	mustDelete(t, state)
	if !old.commit("", "FIRST", "5") {
		t.Error("its resent commit was not recognised")
	}
	storetest.MustHold(t, state, "")

	// It creates the state while a new client that found none holds the lease.
	runs := 0
	storetest.MustWrite(t, state, func(found store.Version) (store.Write, error) {
		runs++
		if runs == 1 {
			old.increment()
		}
		return storetest.Increment(found)
	})
	if _, got := old.read(); got != "2" {
		t.Errorf("it reads %q", got)
	}
}
