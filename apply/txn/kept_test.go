package txn_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/stateup/stateup/apply"
	"github.com/stateup/stateup/apply/txn"
	"github.com/stateup/stateup/scripts/testkit"
)

// countReads counts how often the handle opens its state.
func countReads(state *txn.Handle) *int {
	reads := 0
	state.OnProgress = func(progress txn.Progress) {
		if progress.Stage == txn.Reading {
			reads++
		}
	}
	return &reads
}

// The state is large enough to be mapped, and each version's mapping goes with its commit.
func TestKeptStateIsReadOnlyAfterAnotherWriter(t *testing.T) {
	padding := `,"padding":"` + strings.Repeat("x", 1<<20) + `"}`
	d, state := start(t, `{"n":0`+padding)
	state.KeepOpen = true
	reads := countReads(state)
	commit := func(update string, wantReads int) {
		t.Helper()
		testkit.Must(state.Commit(t.Context(), txn.Request{Documents: parse(update), Strict: true, Grouping: txn.Separately}))
		if *reads != wantReads {
			t.Fatalf("it has been read %d times, want %d", *reads, wantReads)
		}
	}
	commit(add, 1)
	commit(`{"n":{"$if.eq":9}}`, 1)
	commit(`{"n":{"$list.pop":0}}`, 1)
	commit(add, 1)
	d.Write("s", `{"n":7`+padding)
	commit(add, 2)
	commit(add, 2)
	d.Holds("s", `{"n":9`+padding)
}

func TestKeptStateLetsGoOfOldDocuments(t *testing.T) {
	_, state := start(t, "{}")
	state.KeepOpen = true
	reads := countReads(state)
	large := parse(`{"n":{"$int.add":1` + strings.Repeat(" ", 40<<10) + `}}`)
	for range 3 {
		testkit.Must(state.Commit(t.Context(), txn.Request{Documents: large}))
	}
	if *reads != 2 {
		t.Errorf("it has been read %d times", *reads)
	}
}

func TestKeptStateCommitsWhatAFreshOneDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 30 {
		now := noon
		keptFolder, kept := start(t, "")
		freshFolder, fresh := start(t, "")
		kept.KeepOpen = true
		kept.Clock = func() time.Time { return now }
		fresh.Clock = kept.Clock
		for step := range 25 {
			now = now.Add(time.Duration(random.IntN(5)-1) * time.Second) // now and then backwards
			documents := randomDocument(random) + randomDocument(random)
			request := txn.Request{
				Documents: parse(documents),
				Strict:    step > 0 && random.IntN(2) == 0,
				SkipOK:    step == 0,
				Grouping:  txn.Grouping(random.IntN(3)),
				Reads:     []txn.Read{{Path: apply.Path{}, Before: true}},
				Explain:   true,
			}
			got, want := describe(kept.Commit(t.Context(), request)), describe(fresh.Commit(t.Context(), request))
			if got != want {
				t.Fatalf("%s gave\n%s, want\n%s", documents, got, want)
			}
			if got, want := keptFolder.Read("s"), freshFolder.Read("s"); got != want {
				t.Fatalf("%s left\n%s, want\n%s", documents, got, want)
			}
		}
	}
}

func describe(result txn.Result, err error) string {
	return fmt.Sprint(result.Outcome, result.Values, result.Warnings, result.Changes, result.Answers, err)
}
