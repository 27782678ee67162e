package apply_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/stateup/stateup/apply"
	"github.com/stateup/stateup/scripts/testkit"
)

func listState(elements []string) string { return `{"l":[` + strings.Join(elements, ",") + "]}" }

func TestListsOfAnyElementsRoundTrip(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		list := func() string {
			return listState(rapid.SliceOfN(rapid.SampledFrom([]string{
				"1", "1.0", "2", `"x"`, "[1,2]", "[2,1,2]", `{"a":1}`, `{"a":[1,3],"b":1}`, `{"$int.add":1}`, `[{"$time.now":null}]`, `{"nt.add":1}`, `{"nt.add":2}`,
			}), 0, 150).Draw(t, "list"))
		}
		from, to := list(), list()
		difference := testkit.Must(apply.Diff(open(from), open(to)))
		// Through another library too, which keeps one of each key.
		printed := difference.Update().String()
		if result, report := mustApply(t, from, printed); fmt.Sprint(meaning(result)) != fmt.Sprint(meaning(to)) || report.Warned > 0 || repeatsAKey(printed) {
			t.Fatalf("from %s\nto %s\nby %s\ngot %s %v", from, to, printed, result, report.Warnings)
		}
		state := open(from)
		testkit.Must(state.Apply([]apply.Document{difference.Document()}, apply.Options{}))
		if left := testkit.Must(apply.Diff(state, open(to))).Changes; len(left) > 0 {
			t.Fatalf("from %s\nto %s\nas one document it left %v", from, to, left)
		}
	})
}

func repeatsAKey(compact string) bool {
	if compact[0] != '{' && compact[0] != '[' {
		return false
	}
	keys, values := splitMembers([]byte(compact))
	slices.Sort(keys)
	return len(slices.Compact(keys)) != len(keys) || slices.ContainsFunc(values, func(value json.RawMessage) bool { return repeatsAKey(string(value)) })
}

func TestDiffOfLongListsNamesOnlyWhatChanged(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	from := make([]string, 50_000)
	for i := range from {
		from[i] = fmt.Sprintf(`{"id":%d}`, i)
	}
	for _, edits := range []int{1, 2, 40, 1500} {
		to := slices.Clone(from)
		for i := range edits {
			if at := random.IntN(len(to)); i%2 == 0 {
				to = slices.Delete(to, at, at+1)
			} else {
				to = slices.Insert(to, at, fmt.Sprint(i))
			}
		}
		difference := testkit.Must(apply.Diff(open(listState(from)), open(listState(to))))
		if result, _ := mustApply(t, listState(from), difference.Update().String()); result != listState(to) || len(difference.Changes) > edits {
			t.Errorf("%d edits came out as %d changes; it round-trips: %v", edits, len(difference.Changes), result == listState(to))
		}
	}
}

func TestDiffValueKeepsWhatWasOnlyRespelled(t *testing.T) {
	const before = `{"in": {"f": 1.0, "id": 12345678901234567890, "big": 9007199254740993, "l": [1e2, 2, 3]}}`
	for after, want := range map[string]string{
		`{"l":[100,3],"big":9007199254740992,"id":12345678901234567000,"f":1}`:   strings.Replace(before, " 2,", "", 1),
		`{"f":1,"id":12345678901234567891,"big":9007199254740994,"l":[100,2,3]}`: `{"in": {"f": 1.0, "id": 12345678901234567891, "big": 9007199254740994, "l": [1e2, 2, 3]}}`,
	} {
		state := open(before)
		difference := testkit.Must(state.DiffValue(apply.Path{"in"}, testkit.Must(apply.ParseValue("", after)), false))
		testkit.Must(state.Apply([]apply.Document{difference.Document()}, apply.Options{}))
		if got := rendered(state); got != want {
			t.Errorf("%s gave %s", after, got)
		}
	}
}

func TestWholeValuesOfElementsThatCameOrWent(t *testing.T) {
	long := `"` + strings.Repeat("x", 100) + `"`
	for _, count := range []int{1, 1500} {
		empty, full := open(listState(nil)), open(listState(slices.Repeat([]string{long}, count)))
		changes := slices.Concat(
			testkit.Must(apply.DiffWithWholeValues(empty, full)).Changes,
			testkit.Must(apply.DiffWithWholeValues(full, empty)).Changes,
		)
		if len(changes) != 2*count {
			t.Fatalf("%d elements that came and went are %d changes", count, len(changes))
		}
		for _, change := range changes {
			if change.Old+change.New != long {
				t.Fatalf("%s went from %q to %q", change.Path, change.Old, change.New)
			}
		}
	}
}
