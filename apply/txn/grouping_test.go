package txn_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/stateup/stateup/apply"
	"github.com/stateup/stateup/apply/txn"
	"github.com/stateup/stateup/scripts/testkit"
)

// halfDone changes the state before it fails.
const halfDone = `{"n":{"$int.add":100},"l":{"$list.remove":"absent"}}`

func inSlices(texts ...string) apply.Batch {
	return func(yield func([]apply.Document, error) bool) {
		for _, text := range texts {
			if !yield(apply.Parse("updates", []byte(text), apply.ParseOptions{})) {
				return
			}
		}
	}
}

func TestUntilFailureCommitsWhatCameBefore(t *testing.T) {
	d, state := start(t, `{"n":0}`)
	result, err := state.Commit(t.Context(), txn.Request{
		Documents: inSlices(add, add+halfDone+halfDone, add), Strict: true, Grouping: txn.UntilFailure,
		Explain: true, Reads: []txn.Read{{Path: apply.Path{"n"}}},
	})
	testkit.Check(t, err)
	if result.Failure == nil || result.Applied != 2 || len(result.Changes) != 2 || len(result.Warnings) != 1 || result.Values[0].String() != "2" {
		t.Errorf("got %+v", result)
	}
	d.Holds("s", `{"n":2}`)
}

func TestUntilFailureKeepsAUnitWhole(t *testing.T) {
	d, state := start(t, `{"n":0}`)
	documents := parse(strings.Join([]string{add, add, add, halfDone}, "\n"))
	result, err := state.Commit(t.Context(), txn.Request{Documents: documents, Strict: true, Grouping: txn.UntilFailure, Unit: 2})
	if err != nil || result.LastLine != 2 {
		t.Errorf("got %+v and %v", result, err)
	}
	d.Holds("s", `{"n":2}`)
}

func randomDocument(random *rand.Rand) string {
	choices := []string{
		add, halfDone, `{"l":{"$list.append":1}}`, `{"l":{"$list.pop":0},"n":{"$int.add":2}}`, `{"l":{"$list.pop":0}}`,
		`{"n":{"$if.gt":5,"$value.set":0}}`, `{"t":{"$int.add":1,"$ttl.default":3}}`, `{"t":{"$value.delete":true}}`,
	}
	return choices[random.IntN(len(choices))]
}

func TestSeparatelyIsLikeACommitForEach(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	request := txn.Request{Strict: true, Reads: []txn.Read{{Path: apply.Path{"n"}, Before: true}, {Path: apply.Path{"l"}}}}
	for range 200 {
		const before = `{"n": 0, "l": []}`
		var documents, want []string
		text := []byte(before)
		for range 1 + random.IntN(12) {
			document := randomDocument(random)
			documents = append(documents, document)
			request.Documents, request.Grouping = parse(document), txn.Together
			alone, err := sourceOf(text).Render(t.Context(), request)
			switch {
			case err != nil:
				want = append(want, fmt.Sprint(txn.Refused, alone.Values))
				continue
			case alone.AllSkipped():
				want = append(want, fmt.Sprint(txn.Skipped, alone.Values))
			default:
				want = append(want, fmt.Sprint(txn.Applied, alone.Values))
			}
			text = alone.Text.Bytes()
		}

		half := len(documents) / 2
		request.Documents, request.Grouping = inSlices(strings.Join(documents[:half], "\n"), strings.Join(documents[half:], "\n")), txn.Separately
		result := testkit.Must(sourceOf([]byte(before)).Render(t.Context(), request))
		var got []string
		for _, answer := range result.Answers {
			got = append(got, fmt.Sprint(answer.Status, answer.Values))
		}
		if fmt.Sprint(got) != fmt.Sprint(want) || !sameValue(t, result.Text.Bytes(), text) {
			t.Fatalf("%q\ngave %v and %s\nwant %v and %s", documents, got, result.Text.Bytes(), want, text)
		}
	}
}

func sourceOf(text []byte) *txn.Source {
	source := txn.NewSource("s", txn.Bytes(text))
	source.Clock = func() time.Time { return noon }
	return source
}

var noon = time.Date(2027, 1, 2, 12, 0, 0, 0, time.UTC)

// sameValue compares deadlines too, but not where the key that holds them stands.
func sameValue(t *testing.T, one, other []byte) bool {
	var a, b any
	testkit.Check(t, json.Unmarshal(one, &a))
	testkit.Check(t, json.Unmarshal(other, &b))
	return reflect.DeepEqual(a, b)
}
