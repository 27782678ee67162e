package apply_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/stateup/stateup/apply"
	"github.com/stateup/stateup/scripts/testkit"
)

func applyTo(state *apply.State, updates string) {
	documents := testkit.Must(apply.Parse("in", []byte(updates), apply.ParseOptions{}))
	testkit.Must(state.Apply(documents, apply.Options{}))
}

func rendered(state *apply.State) string {
	return string(testkit.Must(state.Render(apply.Layout{})).Bytes())
}

// genTimedUpdate gives deadlines of a few seconds to members at several depths.
func genTimedUpdate(t *rapid.T) string {
	update := fmt.Sprintf(`{"$value.default":{"a":1,"b":{"c":2}},"$ttl.set":%d}`, 1+evenly(t, 9))
	for range 1 + evenly(t, 3) {
		update = "{" + genKey(t) + ":" + update + "}"
	}
	return update
}

func genMixedUpdates(t *rapid.T) string {
	return pick(t, genTimedUpdate(t), genUpdate(t, 2), genUpdate(t, 1)) + pick(t, "", genTimedUpdate(t), `{"$dict.rename":["a","b"]}`)
}

// deadlinesOf lists a state's values and deadlines below a key, in a form that does not depend on their order.
func deadlinesOf(text string, at time.Time) string {
	state := testkit.Must(apply.Open("state", []byte(text), at))
	var list strings.Builder
	var visit func(path apply.Path, value apply.Value)
	visit = func(path apply.Path, value apply.Value) {
		deadline, _ := state.Deadline(path)
		fmt.Fprintln(&list, path, deadline.UnixMilli())
		if value.Kind() == apply.Object {
			for key, member := range value.Members() {
				visit(append(path[:len(path):len(path)], key), member)
			}
		}
	}
	value := state.Get(apply.Path{"in"}).Copy()
	visit(apply.Path{"in"}, value)
	return value.String() + list.String()
}

// Beside very many others, a deadline stays text until it matters.
func TestManyDeadlinesChangeNothingForTheOthers(t *testing.T) {
	var padding strings.Builder
	for i := range 1001 {
		fmt.Fprintf(&padding, `{"pad":{"%d":{"$value.set":0,"$ttl.set":"1h"}}}`, i)
	}
	padded, _ := mustApply(t, `{"in":{}}`, padding.String())
	rapid.Check(t, func(t *rapid.T) {
		few, many, at := `{"in":{}}`, padded, now
		for range 4 {
			var updates strings.Builder
			for range 1 + evenly(t, 5) {
				fmt.Fprintf(&updates, `{"in":%s}`, pick(t, genTimedUpdate(t), genUpdate(t, 2), `{"$dict.rename":["a","b"]}`, `{"a":{"$value.delete":true}}`))
			}
			for _, state := range []*string{&few, &many} {
				result, _, err := apply.Apply([]byte(*state), []byte(updates.String()), at)
				if err != nil {
					t.Fatal(err)
				}
				*state = string(result)
			}
			if want, got := deadlinesOf(few, at), deadlinesOf(many, at); got != want {
				t.Fatalf("after %s\namong few: %s\namong many: %s", &updates, want, got)
			}
			at = at.Add(time.Duration(evenly(t, 4)) * time.Second)
		}
	})
}

func TestAdvancingEqualsOpeningAgain(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text, at := genState(t), now
		held := open(text)
		for range 12 {
			at = at.Add(time.Duration(evenly(t, 3)) * time.Second)
			updates := genMixedUpdates(t)
			fresh := testkit.Must(apply.Open("state", []byte(text), at))
			applyTo(fresh, updates)
			text = rendered(fresh)
			held.Advance(at)
			applyTo(held, updates)
			if chance(t, 2) {
				continue
			}
			got := testkit.Must(apply.Open("state", []byte(rendered(held)), at))
			if difference := testkit.Must(apply.Diff(got, fresh)); len(difference.Changes) > 0 {
				t.Fatalf("held open: %s\nopened again: %s", rendered(held), text)
			}
		}
	})
}

// An entry whose member another program removed must not pass to a new one.
func TestOrphanAmongManyDeadlinesIsDropped(t *testing.T) {
	var entries strings.Builder
	for i := range 1001 {
		fmt.Fprintf(&entries, `"/gone/%d":"2030-01-01T00:00:00.000Z",`, i)
	}
	state := `{"n":1,"$stateup":{"version":1,"expires":{` + entries.String() + `"/n/x":"2030-01-01T00:00:00.000Z"}}}`
	result, _ := mustApply(t, state, `{"gone":{"7":{"$int.add":1}}} {"n":{"$value.set":{"x":1}}}`)
	if result != `{"n":{"x":1},"gone":{"7":1}}` {
		t.Errorf("got %.200s", result)
	}
}

func TestParseTimeFollowsRFC3339(t *testing.T) {
	for text, want := range map[string]string{
		"2027-01-02T12:00:00Z":          "2027-01-02T12:00:00Z",
		"2027-01-02 12:00:00.5+23:59":   "2027-01-01T12:01:00.5Z",
		"2027-01-02t12:00:00z":          "2027-01-02T12:00:00Z",
		"2016-12-31T23:59:60Z":          "2017-01-01T00:00:00Z",
		"2016-12-31T15:59:60.250-08:00": "2017-01-01T00:00:00Z",
		"2016-12-31T12:00:60Z":          "",
		"2027-01-02T1:00:00Z":           "",
		"2027-01-02T12:00:00+24:00":     "",
		"2027-01-02T12:00:00+01:60":     "",
		"2027-01-02T12:00:00,5Z":        "",
	} {
		at, err := apply.ParseTime(text)
		if got := at.UTC().Format(time.RFC3339Nano); (err != nil) != (want == "") || err == nil && got != want {
			t.Errorf("%s is %s (%v)", text, got, err)
		}
	}
}

func TestStoredTimesAreCheckedAndStillOpen(t *testing.T) {
	for stored, isValid := range map[string]bool{
		"2028-02-29T00:00:00.000Z": true, "2030-01-01T1:00:00+24:00": true,
		"2030-02-29T00:00:00.000Z": false, "2030-13-01T00:00:00.000Z": false, "2030-01-00T00:00:00.000Z": false, "2030-01-01T24:00:00.000Z": false,
	} {
		_, err := apply.Open("state", []byte(`{"k":1,"$stateup":{"version":1,"expires":{"/k":"`+stored+`"}}}`), now)
		if (err == nil) != isValid {
			t.Errorf("%s: %v", stored, err)
		}
	}
}
