package storetest

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stateup/stateup/apply/store"
	"github.com/stateup/stateup/scripts/testkit"
)

// RunRecord tests the contract of [store.Record] and [store.RecordWrite]. It
// uses the names that start with @record/.
func RunRecord(t *testing.T, s store.Store) {
	for rule, test := range map[string]func(*testing.T, store.State){
		"untracked": testUntracked, "append": testAppend, "ranges": testRanges, "refused": testRefusedRecord,
		"race": testRecordRace, "check": testCheck, "remove": testRemove, "delete": testDeleteRecord,
	} {
		t.Run(rule, func(t *testing.T) { test(t, s.State(Name("@record/"+rule))) })
	}
	names := testkit.Must(s.List(t.Context(), "record/app"))
	if fmt.Sprint(names) != "[@record/append]" {
		t.Errorf("a state with a record is listed as %v", names)
	}
}

func entries(number int64) store.Part  { return store.Part{Kind: store.Entries, Number: number} }
func snapshot(number int64) store.Part { return store.Part{Kind: store.Snapshot, Number: number} }
func newest() store.Part               { return store.Part{Kind: store.Newest} }

func appendTo(part store.Part, at int64, texts ...string) store.Append {
	result := store.Append{Part: part, At: at}
	for _, text := range texts {
		result.Pieces = append(result.Pieces, []byte(text))
	}
	return result
}

// recording is the change that sets the state to text, and makes those appends first.
func recording(text string, before ...store.Append) store.Change {
	return func(store.Version) (store.Write, error) {
		return store.Write{Pieces: [][]byte{[]byte(text)}, Record: store.RecordWrite{Before: before}}, nil
	}
}

// recordOnly is the change that leaves the state alone.
func recordOnly(write store.RecordWrite) store.Change {
	return func(store.Version) (store.Write, error) { return store.Write{Record: write}, nil }
}

func mustRecord(t *testing.T, state store.State, want map[store.Part]string) {
	t.Helper()
	got := map[store.Part]string{}
	testkit.Check(t, state.View(t.Context(), func(version store.Version) error {
		for _, part := range testkit.Must(version.Record.Parts()) {
			size := testkit.Must(version.Record.Size(part))
			got[part] = string(testkit.Must(version.Record.Read(part, 0, size)))
		}
		return version.Record.Check()
	}))
	if !maps.Equal(got, want) {
		t.Errorf("the record is %.100q, want %.100q", got, want)
	}
}

func testUntracked(t *testing.T, state store.State) {
	for range 2 { // missing, and then there
		mustRecord(t, state, nil)
		MustWrite(t, state, func(old store.Version) (store.Write, error) {
			_, readErr := old.Record.Read(newest(), 0, 100)
			_, sizeErr := old.Record.Size(entries(1))
			if !errors.Is(readErr, fs.ErrNotExist) || !errors.Is(sizeErr, fs.ErrNotExist) {
				t.Errorf("a missing part gave %v and %v", readErr, sizeErr)
			}
			return Increment(old)
		})
	}
}

func testAppend(t *testing.T, state store.State) {
	MustWrite(t, state, recording("a", appendTo(newest(), 0, "longer"), appendTo(snapshot(1), 0),
		appendTo(entries(1), 0, "one", "\x00\xff"), appendTo(entries(1), 5, "two")))
	mustRecord(t, state, map[store.Part]string{newest(): "longer", snapshot(1): "", entries(1): "one\x00\xfftwo"})

	// With the same bytes, and with none, it is a commit all the same.
	MustWrite(t, state, recording("a", appendTo(newest(), 0, "short")))
	MustWrite(t, state, recordOnly(store.RecordWrite{
		Before: []store.Append{appendTo(entries(1), 8, "three")},
		After:  []store.Append{appendTo(entries(1), 13, "four")},
	}))
	MustWrite(t, state, func(old store.Version) (store.Write, error) {
		return recording("b", store.Append{Part: snapshot(10), Pieces: [][]byte{old.Bytes}})(old)
	})
	MustHold(t, state, "b")
	mustRecord(t, state, map[store.Part]string{
		newest(): "short", snapshot(1): "", entries(1): "one\x00\xfftwothreefour", snapshot(10): "a",
	})
	testkit.Check(t, state.View(t.Context(), func(version store.Version) error {
		parts, err := version.Record.Parts()
		if want := []store.Part{newest(), entries(1), snapshot(1), snapshot(10)}; fmt.Sprint(parts) != fmt.Sprint(want) {
			t.Errorf("the parts are %v, want %v", parts, want)
		}
		return err
	}))
}

func testRanges(t *testing.T, state store.State) {
	whole := ""
	for i, text := range []string{"abc", strings.Repeat("0123456789", 300_000), "d", "efg"} {
		MustWrite(t, state, recording(strconv.Itoa(i), appendTo(entries(1), int64(len(whole)), text)))
		whole += text
	}
	size := int64(len(whole))
	testkit.Check(t, state.View(t.Context(), func(version store.Version) error {
		for _, r := range [][2]int64{{0, 0}, {0, 2}, {1, 7}, {2_000_001, 5}, {size - 6, 4}, {size - 2, 100}, {size, 1}, {0, size + 1}} {
			got, err := version.Record.Read(entries(1), r[0], r[1])
			if want := whole[r[0]:min(r[0]+r[1], size)]; string(got) != want || err != nil {
				t.Errorf("%d bytes from %d are %.20q (%v), want %.20q", r[1], r[0], got, err, want)
			}
		}
		return nil
	}))
}

func testRefusedRecord(t *testing.T, state store.State) {
	MustWrite(t, state, recording("a", appendTo(entries(1), 0, "one")))
	refusal := errors.New("refused")
	outcome, err := state.Update(t.Context(), 0, func(old store.Version) (store.Write, error) {
		write, _ := recording("b", appendTo(entries(1), 3, "two"))(old)
		return write, refusal
	})
	if outcome != store.NotWritten || !errors.Is(err, refusal) {
		t.Errorf("the outcome is %v, and the error %v", outcome, err)
	}
	mustRecord(t, state, map[store.Part]string{entries(1): "one"})
}

// Half of the commits change only the record, and those must not overtake each other either.
func testRecordRace(t *testing.T, state store.State) {
	MustWrite(t, state, recording("0", appendTo(entries(1), 0, ".")))
	testkit.Parallel(8, func(worker int) {
		for range 10 {
			MustWrite(t, state, func(old store.Version) (store.Write, error) {
				write, _ := Increment(old)
				if worker%2 == 0 {
					write.Pieces = nil
				}
				size, err := old.Record.Size(entries(1))
				write.Record.Before = []store.Append{appendTo(entries(1), size, ".")}
				return write, err
			})
		}
	})
	MustHold(t, state, "40")
	mustRecord(t, state, map[store.Part]string{entries(1): strings.Repeat(".", 81)})
}

func testCheck(t *testing.T, state store.State) {
	MustWrite(t, state, recording("a", appendTo(entries(1), 0, "one")))
	overtakers := []store.Change{
		recording("b", appendTo(entries(2), 0, "two")),
		recordOnly(store.RecordWrite{Remove: []store.Part{entries(1)}}),
	}
	var seen []string
	testkit.Check(t, state.View(t.Context(), func(version store.Version) error {
		parts := testkit.Must(version.Record.Parts())
		seen = append(seen, fmt.Sprintf("%s%d", version.Bytes, len(parts)))
		if len(seen) <= len(overtakers) {
			MustWrite(t, state, overtakers[len(seen)-1])
		}
		if err := version.Record.Check(); err != nil {
			return fmt.Errorf("wrapped: %w", err)
		}
		return nil
	}))
	if fmt.Sprint(seen) != "[a1 b2 b1]" {
		t.Errorf("the reader saw %v", seen)
	}
}

func testRemove(t *testing.T, state store.State) {
	MustWrite(t, state, recording("a", appendTo(entries(1), 0, "one"), appendTo(snapshot(1), 0, "a")))
	MustWrite(t, state, recordOnly(store.RecordWrite{
		Before: []store.Append{appendTo(entries(2), 0, "two")},
		Remove: []store.Part{entries(1), snapshot(1), snapshot(7)},
	}))
	mustRecord(t, state, map[store.Part]string{entries(2): "two"})
	MustWrite(t, state, recordOnly(store.RecordWrite{Remove: []store.Part{entries(2)}}))
	mustRecord(t, state, nil)
	MustHold(t, state, "a")
}

func testDeleteRecord(t *testing.T, state store.State) {
	MustWrite(t, state, recording("a", appendTo(newest(), 0, "1"), appendTo(entries(1), 0, "one")))
	if outcome, err := state.Delete(t.Context(), time.Minute); outcome != store.Written || err != nil {
		t.Errorf("the outcome is %v, and the error %v", outcome, err)
	}
	mustRecord(t, state, nil)
	MustWrite(t, state, recording("b", appendTo(entries(1), 0, "x")))
	mustRecord(t, state, map[store.Part]string{entries(1): "x"})
}
