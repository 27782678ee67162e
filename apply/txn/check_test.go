package txn_test

import (
	"errors"
	"testing"

	"github.com/stateup/stateup/apply"
	"github.com/stateup/stateup/apply/txn"
	"github.com/stateup/stateup/scripts/testkit"
)

func TestChecksSeeBothEndsAndCanRefuse(t *testing.T) {
	errRefused := errors.New("refused")
	refuse := func(n string) func(*apply.State) error {
		return func(state *apply.State) error {
			if state.Get(apply.Path{"n"}).String() == n {
				return errRefused
			}
			return nil
		}
	}
	d, state := start(t, `{"n":1}`)
	for _, check := range []txn.Check{{Before: refuse("1")}, {After: refuse("2")}} {
		_, err := state.Commit(t.Context(), txn.Request{Documents: parse(add), Checks: []txn.Check{check}})
		if !errors.Is(err, errRefused) {
			t.Errorf("got %v, want the check's error", err)
		}
		d.Holds("s", `{"n":1}`)
	}
	_, err := state.Commit(t.Context(), txn.Request{Documents: parse(add), Checks: []txn.Check{{Before: refuse("2"), After: refuse("1")}}})
	testkit.Check(t, err)
	d.Holds("s", `{"n":2}`)
}
