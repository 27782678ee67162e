package txn_test

import (
	"errors"
	"os"
	"testing"
	"time"

	"github.com/stateup/stateup/apply"
	"github.com/stateup/stateup/apply/txn"
	"github.com/stateup/stateup/scripts/testkit"
)

// awaitN waits until n is want, and calls between after the first look.
func awaitN(t *testing.T, state *txn.Handle, want string, patience time.Duration, between func()) (bool, error) {
	looks := 0
	return state.Await(t.Context(), patience, func() (bool, error) {
		value, err := state.Get(t.Context(), apply.Path{"n"})
		looks++
		if looks == 1 {
			between()
		}
		return err == nil && value.String() == want, err
	})
}

func TestAwaitSeesAWriteRightAfterItsLook(t *testing.T) {
	for _, before := range []string{`{"n":0}`, `{"n":`} {
		d, state := start(t, before)
		if done, err := awaitN(t, state, "1", time.Minute, func() { d.Write("s", `{"n":1}`) }); !done || err != nil {
			t.Errorf("from %s: %v, %v", before, done, err)
		}
	}
}

func TestAwaitSeesAnExpiry(t *testing.T) {
	d, state := start(t, `{"n":0,"$stateup":{"version":1,"expires":{"/n":"2027-01-02T12:00:01Z"}}}`)
	testkit.Check(t, os.Chtimes(d.File("s"), time.Unix(1, 1), time.Unix(1, 1))) // so that its stamp is steady
	now := noon
	state.Clock = func() time.Time { return now }
	if done, err := awaitN(t, state, "null", time.Minute, func() { now = now.Add(time.Second) }); !done || err != nil {
		t.Errorf("got %v, %v", done, err)
	}
}

func TestAwaitGivesUp(t *testing.T) {
	_, state := start(t, `{"n":0}`)
	if done, err := awaitN(t, state, "1", 50*time.Millisecond, func() {}); done || err != nil {
		t.Errorf("out of time, it gave %v, %v", done, err)
	}
	_, broken := start(t, `{"n":`)
	_, err := awaitN(t, broken, "1", txn.Forever, func() {})
	if _, is := errors.AsType[*apply.SyntaxError](err); !is {
		t.Errorf("on a state that stays broken, it gave %v", err)
	}
}
