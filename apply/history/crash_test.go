package history_test

import (
	"errors"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/stateup/stateup/apply/history"
	"github.com/stateup/stateup/apply/txn"
	"github.com/stateup/stateup/scripts/testkit"
)

const firstEntries = "s.json.history/00000001.entries.jsonl"

// twoCommits returns the state after the first, and the entries after each.
func twoCommits(f *fixture) (firstState, first, second string) {
	f.send(testkit.Add)
	firstState, first = f.d.Read("s.json"), f.d.Read(firstEntries)
	f.send(`{"n": 10} {"n": 20}`)
	return firstState, first, f.d.Read(firstEntries)
}

func TestCrashBeforeTheRename(t *testing.T) {
	f := newFixture(t, history.DefaultKeep)
	state, first, second := twoCommits(f)
	recorded := second[:strings.LastIndex(second, `{"done"`)]
	torn := []string{recorded, first + strings.Repeat("\x00", 40) + recorded[len(first)+40:]}
	for length := len(first); length < len(recorded); length += 7 {
		torn = append(torn, recorded[:length])
	}
	for _, entries := range torn {
		f.d.Write("s.json", state)
		f.d.Write(firstEntries, entries)
		f.logs("1:1")
		f.send(testkit.Add)
		f.logs("1:1 2:2")
	}
}

func TestCrashAfterTheRename(t *testing.T) {
	f := newFixture(t, history.DefaultKeep)
	_, _, second := twoCommits(f)
	state := f.d.Read("s.json")
	for length := strings.LastIndex(second, `{"done"`); length < len(second); length++ {
		f.d.Write("s.json", state)
		f.d.Write(firstEntries, second[:length])
		f.logs("1:1 2:10 3:20")
		f.send(testkit.Add)
		f.logs("1:1 2:10 3:20 4:21")
	}
}

func TestCrashAndThenAnotherProgramsWrite(t *testing.T) {
	f := newFixture(t, history.DefaultKeep)
	_, _, second := twoCommits(f)
	f.d.Write(firstEntries, second[:strings.LastIndex(second, `{"done"`)])
	f.d.Write("s.json", `{"n": 7}`)
	f.send(testkit.Add)
	f.logs("1:1 2(outside):7 3:8")
}

// git checkout does this.
func TestRestoredBytesDoNotPassForACrash(t *testing.T) {
	f := newFixture(t, history.DefaultKeep)
	state, _, _ := twoCommits(f)
	f.d.Write("s.json", state)
	f.logs("1:1 2:10 3:20 4(outside):1")
	f.send(testkit.Add)
	f.logs("1:1 2:10 3:20 4(outside):1 5:2")
}

func TestCrashWhileASegmentIsBegun(t *testing.T) {
	for _, left := range [][]string{
		{"newest-part.json", ""},
		{"newest-part.json", `{"segment":2}`},
		{"newest-part.json", `{"segment":2}`, "00000002.snapshot.json", `{"n`},
		{"newest-part.json", `{"segment":2}`, "00000002.snapshot.json", `{"n":1}`, "00000002.entries.jsonl", `{"history":1,"after":1}` + "\n"},
	} {
		f := newFixture(t, history.DefaultKeep)
		f.send(testkit.Add)
		for i := 0; i < len(left); i += 2 {
			f.d.Write("s.json.history/"+left[i], left[i+1])
		}
		f.logs("1:1")
		f.send(testkit.Add)
		f.d.Write("s.json", `{"n": 7}`)
		f.send(testkit.Add)
		f.logs("1:1 2:2 3(outside):7 4:8")
	}
}

func TestDamageIsReported(t *testing.T) {
	replace := func(name, old, changed string) func(*testkit.Dir) {
		return func(d *testkit.Dir) { d.Write(name, strings.Replace(d.Read(name), old, changed, 1)) }
	}
	remove := func(name string) func(*testkit.Dir) {
		return func(d *testkit.Dir) { testkit.Check(d.T, os.Remove(d.File("s.json.history/"+name))) }
	}
	for place, damage := range map[string]func(*testkit.Dir){
		"00000001.entries.jsonl:1: ": replace(firstEntries, `"keep":1`, `"keep":2`),
		"00000001.entries.jsonl:4: ": replace(firstEntries, `"$int.add":1`, `"$int.add":2`),
		"00000001.entries.jsonl:7: ": func(d *testkit.Dir) {
			d.Write(firstEntries, strings.Join(strings.SplitAfter(d.Read(firstEntries), "\n")[:6], ""))
		},
		"00000001.snapshot.json: its checksum":  replace("s.json.history/00000001.snapshot.json", "{}", "[]"),
		"00000002.snapshot.json: it is missing": remove("00000002.snapshot.json"),
		"00000002.entries.jsonl: it is missing": remove("00000002.entries.jsonl"),
		"00000003.entries.jsonl:5: ":            replace("s.json.history/00000003.entries.jsonl", `"n"`, `"m"`),
	} {
		f := newFixture(t, history.DefaultKeep)
		twoCommits(f)
		for _, outside := range []string{`{"n": 7}`, `{"n": 9}`} {
			f.d.Write("s.json", outside)
			f.send(testkit.Add)
		}
		damage(f.d)
		_, err := f.log(history.Query{})
		if _, ok := errors.AsType[*history.DamageError](err); !ok || !strings.Contains(err.Error(), place) {
			t.Errorf("want damage at %s, got %v", place, err)
		}
		testkit.Must(f.handle.StopTracking(t.Context()))
		f.d.HoldsOnly("s.json")
	}
}

func TestNoChangedByteGoesUnnoticed(t *testing.T) {
	f := newFixture(t, history.DefaultKeep)
	_, first, second := twoCommits(f)
	for at := range len(first) {
		damaged := []byte(second)
		damaged[at] ^= 1
		f.d.Write(firstEntries, string(damaged))
		_, err := f.log(history.Query{})
		if _, ok := errors.AsType[*history.DamageError](err); !ok {
			t.Errorf("with byte %d changed, the error is %v", at, err)
		}
	}
}

func TestNewerFormatIsNotWrittenTo(t *testing.T) {
	f := newFixture(t, history.DefaultKeep)
	f.d.Write(firstEntries, `{"history":2}`+"\n")
	if _, err := f.handle.Commit(t.Context(), txn.Request{}); err == nil || !strings.Contains(err.Error(), "newer stateup") {
		t.Errorf("the error is %v", err)
	}
}

func TestLastLinesAcrossSegments(t *testing.T) {
	f := newFixture(t, 8_000)
	var all []string
	for i := 1; i <= 12; i++ {
		f.send(testkit.Add)
		all = append(all, strconv.Itoa(i)+":"+strconv.Itoa(i))
	}
	for last := 1; last <= 13; last++ {
		if got, err := f.log(history.Query{Last: last}); got != strings.Join(all[max(0, 12-last):], " ") || err != nil {
			t.Errorf("the last %d are %q (%v)", last, got, err)
		}
		since := history.After(int64(last - 1))
		if got, err := f.log(history.Query{Since: &since}); got != strings.Join(all[last-1:], " ") || err != nil {
			t.Errorf("since %v came %q (%v)", since, got, err)
		}
	}
}
