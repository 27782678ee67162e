package txn_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stateup/stateup/apply"
	"github.com/stateup/stateup/apply/store"
	"github.com/stateup/stateup/apply/store/file"
	"github.com/stateup/stateup/apply/txn"
	"github.com/stateup/stateup/scripts/testkit"
)

const add = testkit.Add

func parse(text string) apply.Batch {
	return txn.List(testkit.Must(apply.Parse("updates", []byte(text), apply.ParseOptions{}))...)
}

// start returns a handle on the file s, which holds text unless that is empty.
func start(t *testing.T, text string) (*testkit.Dir, *txn.Handle) {
	d := testkit.NewDir(t)
	if text != "" {
		d.Write("s", text)
	}
	return d, txn.New("s", file.New(d.File("s")))
}

// A large file is mapped, and the mapping is gone when the commit returns.
func TestResultOutlivesAMappedFile(t *testing.T) {
	_, state := start(t, `{"queue":[{"job":"last"}],"old":{"k":["v"]},"kept":"text","padding":"`+strings.Repeat("x", 1<<20)+`"}`)
	result, err := state.Commit(t.Context(), txn.Request{
		Documents: parse(`{"queue":{"$list.pop":null},"old":{"$dict.each":{"$int.add":1}}} {"old":0}`),
		Reads:     []txn.Read{{Path: apply.Path{"old"}, Before: true}, {Path: apply.Path{"kept"}}, {Path: apply.Path{"queue"}, OnlyScalar: true}},
		Explain:   true,
	})
	testkit.Check(t, err)
	kept := testkit.Must(state.Get(t.Context(), apply.Path{"kept"}))

	got := fmt.Sprint(result.Outcome, result.Popped, result.Values, result.Warnings[0].Path, result.Changes[0].Old, kept)
	if want := `written {"job":"last"} [{"k":["v"]} "text" null] old.k[{"job":"last"}]"text"`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestWhatIsWritten(t *testing.T) {
	const skipped = `{"n":{"$if.eq":9}}`
	for name, c := range map[string]struct {
		before  string
		request txn.Request
		after   string // empty if nothing is written
	}{
		"a change":             {`{"n":1}`, txn.Request{Documents: parse(add)}, `{"n":2}`},
		"no change":            {`{"n":1}`, txn.Request{Documents: parse(`{"n":1}`)}, ""},
		"a new layout":         {`{"n": 1}`, txn.Request{Layout: apply.Layout{Spacing: apply.Compact}}, `{"n":1}`},
		"a missing state":      {"", txn.Request{}, "{}"},
		"all skipped":          {"", txn.Request{Documents: parse(skipped)}, ""},
		"all skipped, and OK":  {"", txn.Request{Documents: parse(skipped), SkipOK: true}, "{}"},
		"all refused":          {"", txn.Request{Documents: parse(`{"a":1,"l":{"$list.pop":0}}`), Strict: true, Grouping: txn.Separately}, ""},
		"made from the state ": {`{"n":4}`, txn.Request{Prepare: copyN}, `{"n":4,"copy":4}`},
	} {
		d, state := start(t, c.before)
		result, err := state.Commit(t.Context(), c.request)
		testkit.Check(t, err)
		stored, _ := os.ReadFile(d.File("s"))
		want, outcome := c.after, store.Written
		if c.after == "" {
			want, outcome = c.before, store.NotWritten
		}
		if strings.TrimSpace(string(stored)) != want || result.Outcome != outcome {
			t.Errorf("%s: %v, and the file holds %q", name, result.Outcome, stored)
		}
	}
}

func copyN(state *apply.State) (apply.Batch, error) {
	return parse(`{"copy":` + state.Get(apply.Path{"n"}).String() + `}`), nil
}

func TestStrictShowsEveryWarningAndWritesNothing(t *testing.T) {
	d, state := start(t, `{"a":"","b":""}`)
	result, err := state.Commit(t.Context(), txn.Request{Documents: parse(`{"a":{"$int.add":1}}` + add + `{"b":{"$int.add":1}}`), Strict: true})
	strict, _ := errors.AsType[*txn.StrictError](err)
	if strict == nil || strict.Path.String() != "a" || len(result.Warnings) != 2 || result.Outcome != store.NotWritten {
		t.Errorf("got %+v and %v", result, err)
	}
	d.Holds("s", `{"a":"","b":""}`)
}

func TestLateErrorInABatchWritesNothing(t *testing.T) {
	late := errors.New("late")
	batch := func(yield func([]apply.Document, error) bool) {
		parse(add)(yield)
		yield(nil, late)
	}
	for _, grouping := range []txn.Grouping{txn.Together, txn.Separately} {
		d, state := start(t, `{"n":0}`)
		if _, err := state.Commit(t.Context(), txn.Request{Documents: batch, Grouping: grouping}); !errors.Is(err, late) {
			t.Errorf("the error is %v", err)
		}
		d.Holds("s", `{"n":0}`)
	}
}

// contested is a state whose every update loses once to a rival.
type contested struct{ store.State }

func (c contested) Update(ctx context.Context, timeout time.Duration, change store.Change) (store.Outcome, error) {
	if _, err := change(store.Version{Bytes: []byte(`{"n":"stale"}`), Exists: true}); err != nil {
		return store.NotWritten, err
	}
	return c.State.Update(ctx, timeout, change)
}

func TestOnlyTheLastRunCounts(t *testing.T) {
	d, _ := start(t, `{"n":0}`)
	result, err := txn.New("s", contested{file.New(d.File("s"))}).Commit(t.Context(), txn.Request{Documents: parse(add)})
	if err != nil || result.Applied != 1 || len(result.Warnings) != 0 {
		t.Errorf("got %+v and %v", result, err)
	}
	d.Holds("s", `{"n":1}`)
}

func TestSourceIsLeftAlone(t *testing.T) {
	d, state := start(t, `{"n":0}`)
	request := txn.Request{Documents: parse(add), Explain: true}
	if result := testkit.Must(state.Preview(t.Context(), request)); len(result.Changes) != 1 {
		t.Errorf("the preview is %+v", result)
	}
	if result := testkit.Must(state.Render(t.Context(), request)); string(result.Text.Bytes()) != `{"n":1}` {
		t.Errorf("the text is %q", result.Text.Bytes())
	}
	testkit.Must(txn.New("copy", file.New(d.File("copy"))).Replace(t.Context(), &state.Source, request))
	d.Holds("copy", `{"n":1}`)
	d.Holds("s", `{"n":0}`)
}

func TestRenderedTextIsItsOwn(t *testing.T) {
	for _, layout := range []apply.Layout{{}, {Spacing: apply.Pretty}, {SortKeys: true}} {
		stored := []byte(`{"n":0,"s":"` + strings.Repeat("x", 1<<16) + `"}`)
		request := txn.Request{Documents: parse(add), Layout: layout}
		result := testkit.Must(txn.NewSource("s", txn.Bytes(stored)).Render(t.Context(), request))
		want := result.Text.Bytes()
		clear(stored)
		if !bytes.Equal(result.Text.Bytes(), want) {
			t.Errorf("under %+v, the text changes with the stored bytes", layout)
		}
	}
}

func TestMissingAndBlankSources(t *testing.T) {
	_, missing := start(t, "")
	blank := txn.NewSource("blank", txn.Bytes(" \n"))
	for _, source := range []*txn.Source{&missing.Source, blank} {
		if value, err := source.Get(t.Context(), apply.Path{}); value.String() != "{}" || err != nil {
			t.Errorf("%s reads as %v, %v", source.Name, value, err)
		}
	}
	missing.MustExist = true
	if _, err := missing.Get(t.Context(), apply.Path{}); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing state gave %v", err)
	}
	blank.RefuseBlank = true
	if _, err := blank.Get(t.Context(), apply.Path{}); err == nil {
		t.Error("a blank state was read")
	}
}

func TestSourceThatGoesBlankIsNotAnEmptyState(t *testing.T) {
	text := txn.Bytes(`{"n":1}`)
	source := txn.NewSource("s", &text)
	testkit.Must(source.Get(t.Context(), apply.Path{}))
	text = txn.Bytes("")
	value, err := source.Get(t.Context(), apply.Path{})
	if _, is := errors.AsType[*txn.UnreadableError](err); !is {
		t.Errorf("got %v and %v", value, err)
	}
}
