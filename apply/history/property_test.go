package history_test

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/stateup/stateup/apply"
	"github.com/stateup/stateup/apply/history"
	"github.com/stateup/stateup/apply/txn"
	"github.com/stateup/stateup/scripts/testkit"
)

func TestMain(m *testing.M) { testkit.Seeded(m, "60") }

// update is one numbered entry, as the test knows it.
type update struct {
	text   string
	format apply.Format
	time   time.Time
	// undoes is set on an undo, which has no text.
	undoes []int
	// seen is the state just after it.
	seen string
}

// night is a tracked state, beside an account of it that never reads the record.
type night struct {
	*fixture
	t       *rapid.T
	updates []update // the first stands for the start
}

func (n *night) drawDocument() (string, apply.Format) {
	key := rapid.SampledFrom([]string{"a", "b", "c"}).Draw(n.t, "key")
	number := rapid.IntRange(0, 3).Draw(n.t, "number")
	forms := []struct {
		text   string
		format apply.Format
	}{
		{`{"counts": {"%s": {"$int.add": %d}}}`, apply.Update},
		{`{"counts": {"%s": {"$if.lt": %d, "$int.mul": 2}}}`, apply.Update},
		{`{"counts": {"%s": "%d"}}`, apply.Update},
		{`{"counts": {"%s": {"$value.delete": true}}, "x": %d}`, apply.Update},
		{`{"queue": {"$list.append": {"%s": %d}}}`, apply.Update},
		{`{"queue": {"$list.pop": 0}, "%s": %d}`, apply.Update},
		{`{"leases": {"%s": {"$int.add": 1, "$ttl.set": 1%d}}}`, apply.Update},
		{`{"at": {"%s%d": {"$time.now": null}}}`, apply.Update},
		{`{"counts": {"%s": null}, "merged": [%d]}`, apply.MergePatch},
		{`[{"op": "add", "path": "/half", "value": 1}, {"op": "replace", "path": "/counts/%s", "value": %d}]`, apply.JSONPatch},
	}
	form := rapid.SampledFrom(forms).Draw(n.t, "form")
	return fmt.Sprintf(form.text, key, number), form.format
}

func (n *night) commit() {
	n.now = n.now.Add(time.Duration(rapid.IntRange(0, 6).Draw(n.t, "seconds")) * time.Second)
	var documents []apply.Document
	var sent []update
	text := n.d.Read("s.json")
	for range rapid.IntRange(1, 3).Draw(n.t, "documents") {
		next := update{time: n.now}
		next.text, next.format = n.drawDocument()
		documents = append(documents, parse(next.text, next.format)...)
		text = applied(text, next)
		next.seen = plain(text, n.now)
		sent = append(sent, next)
	}
	request := txn.Request{Documents: txn.List(documents...)}
	result, err := n.handle.Commit(n.t.Context(), request)
	if _, isPatch := errors.AsType[*apply.PatchError](err); isPatch || err == nil && result.AllSkipped() {
		return
	}
	n.check(err)
	n.updates = append(n.updates, sent...)
}

// writeOutside sets a key behind stateup's back. An empty commit then notices.
func (n *night) writeOutside() {
	key := rapid.SampledFrom([]string{`"outside": %d`, `"counts": {"a": 10%d}`}).Draw(n.t, "place")
	write := update{text: "{" + fmt.Sprintf(key, len(n.updates)) + "}", time: n.now}
	n.send("{}") // so that nothing is left to expire
	n.updates = append(n.updates, update{text: "{}", time: n.now, seen: n.current()})
	n.d.Write("s.json", applied(n.d.Read("s.json"), write))
	n.check(os.Chtimes(n.d.File("s.json"), n.now, n.now))
	write.seen = n.current()
	n.updates = append(n.updates, write)
	if rapid.Bool().Draw(n.t, "looks first") {
		n.lookBack(len(n.updates) - 1)
	}
	n.send("{}")
	n.updates = append(n.updates, update{text: "{}", time: n.now, seen: n.current()})
}

func (n *night) undo() {
	if len(n.updates) == 1 {
		return
	}
	number := rapid.IntRange(max(1, len(n.updates)-12), len(n.updates)-1).Draw(n.t, "undone")
	request := txn.UndoRequest{Choice: history.Choice{Updates: history.Ranges{{First: int64(number), Last: int64(number)}}}}
	before := n.d.Read("s.json")
	_, err := n.handle.Undo(n.t.Context(), request)
	if errors.Is(err, txn.ErrConflict) || errors.Is(err, history.ErrNothingToUndo) || errors.Is(err, history.ErrTooEarly) {
		n.d.Holds("s.json", before)
		return
	}
	n.check(err)
	n.updates = append(n.updates, update{undoes: []int{number}, time: n.now, seen: n.current()})
	if want := n.withoutTheUndone(); !isSame(n.current(), want) {
		n.t.Fatalf("undoing #%d gave\n%s, but the others alone give\n%s", number, n.current(), want)
	}
}

// withoutTheUndone runs the updates that are in force, from the start.
func (n *night) withoutTheUndone() string {
	undone := map[int]bool{}
	for number, u := range slices.Backward(n.updates) {
		for _, target := range u.undoes {
			undone[target] = undone[target] || !undone[number]
		}
	}
	text := "{}"
	for number, u := range n.updates {
		if u.text != "" && !undone[number] {
			text = applied(text, u)
		}
	}
	return plain(text, n.now)
}

func (n *night) lookBack(number int) {
	then, err := n.handle.At(n.t.Context(), history.After(int64(number)))
	if errors.Is(err, history.ErrTooEarly) && number < len(n.updates)-1 {
		return
	}
	n.check(err)
	if got := whole(n.t.Context(), then); got != n.updates[number].seen {
		n.t.Fatalf("at #%d it is\n%s, but it was\n%s", number, got, n.updates[number].seen)
	}
}

func (n *night) check(err error) {
	if err != nil {
		n.t.Fatal(err)
	}
}

// applied is text after one update on its own, or as it was if that fails.
func applied(text string, u update) string {
	state := testkit.Must(apply.Open("", []byte(text), u.time))
	if _, err := state.Apply(parse(u.text, u.format), apply.Options{}); err != nil {
		return text
	}
	return string(testkit.Must(state.Render(apply.Layout{})).Bytes())
}

func TestThePastIsWhatWasSeen(t *testing.T) {
	undos := 0
	rapid.Check(t, func(r *rapid.T) {
		keep := rapid.SampledFrom([]int64{3_000, 12_000, history.DefaultKeep}).Draw(r, "keep")
		n := &night{fixture: newFixture(t, keep), t: r, updates: []update{{seen: "{}"}}}
		steps := []func(){n.commit, n.commit, n.commit, n.commit, n.undo, n.undo, n.writeOutside}
		for range rapid.IntRange(5, 30).Draw(r, "steps") {
			steps[rapid.IntRange(0, len(steps)-1).Draw(r, "step")]()
		}
		for number := range n.updates {
			n.lookBack(number)
			undos += len(n.updates[number].undoes)
		}
		if size := n.recordSize(); size > keep {
			r.Fatalf("the record takes %d bytes of %d", size, keep)
		}
	})
	if undos < 20 {
		t.Errorf("only %d undos went ahead", undos)
	}
}
