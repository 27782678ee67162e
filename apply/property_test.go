package apply_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/stateup/stateup/apply"
	"github.com/stateup/stateup/scripts/testkit"
)

func TestResultIsValidAndLaidOutLikeTheFile(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		indent, newline := pick(t, "  ", "\t", "    ", ""), pick(t, "\n", "\r\n", "")
		state := laidOut(genState(t), indent, newline)
		result, _ := mustApply(t, state, strings.Join(genUpdates(t), "\n"))
		if !json.Valid([]byte(result)) {
			t.Fatalf("the result is not JSON: %s", result)
		}
		if want := laidOut(result, indent, newline); result != want {
			t.Fatalf("got\n%.3000s\nwant\n%.3000s", result, want)
		}
	})
}

func TestBytesOutsideTheTouchedPathsStay(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		space := func() string { return pick(t, "", " ", "\n", "\r\n\t ") }
		other := func() string {
			return space() + genKey(t) + space() + ":" + space() + laidOut(genValue(t, 2, genKey), space(), pick(t, "", "\n")) + space()
		}
		before := space() + "{" + other() + `,"x"` + space() + ":{" + other() + `,"y":` + space()
		after := space() + "," + other() + "}," + other() + `,"f":[NaN , -Infinity]}` + space()
		var updates strings.Builder
		for _, update := range genUpdates(t) {
			fmt.Fprintf(&updates, `{"x":{"y":{"z":%s}}}`, update)
		}
		// A deadline would rightly add a top-level key.
		result, _ := mustApply(t, before+`{"z":`+genValue(t, 3, genKey)+"}"+after, strings.ReplaceAll(updates.String(), "$ttl.", "$value."))
		if !strings.HasPrefix(result, before) || !strings.HasSuffix(result, after) {
			t.Fatalf("%q is not between %q and %q", result, before, after)
		}
	})
}

func TestTogetherEqualsOneAtATime(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		state, updates := genState(t), genUpdates(t)
		for range evenly(t, 5) { // repeats bring the indexes into play
			updates = append(updates, updates[:min(len(updates), 20)]...)
		}
		together, report := mustApply(t, state, strings.Join(updates, ""))
		warnings := 0
		for _, update := range updates {
			var each apply.Report
			state, each = mustApply(t, state, update)
			warnings += len(each.Warnings)
		}
		if laidOut(together, "", "") != laidOut(state, "", "") || warnings != len(report.Warnings) {
			t.Fatalf("together, with %d warnings: %.2000s\none at a time, with %d: %.2000s", len(report.Warnings), together, warnings, state)
		}
	})
}

func open(text string) *apply.State { return testkit.Must(apply.Open("state", []byte(text), now)) }

// meaning reads JSON with another library. Integers and floats stay apart.
func meaning(text string) any {
	decoder := json.NewDecoder(strings.NewReader(strings.ReplaceAll(text, `\ud800`, "surrogate")))
	decoder.UseNumber()
	var value any
	testkit.Must(0, decoder.Decode(&value))
	var normalise func(any) any
	normalise = func(value any) any {
		switch v := value.(type) {
		case json.Number:
			if strings.ContainsAny(string(v), ".eE") {
				return testkit.Must(v.Float64())
			}
		case []any:
			for i := range v {
				v[i] = normalise(v[i])
			}
		case map[string]any:
			for key := range v {
				v[key] = normalise(v[key])
			}
		}
		return value
	}
	return normalise(value)
}

func TestDiffRoundTrips(t *testing.T) {
	hardKey := func(t *rapid.T) string {
		return pick(t, genKey(t), `"$int.add"`, `"$$"`, `"$inc"`, `".add"`, `"int.add"`, `"$if.eq"`, `"{{x}}"`, `"1"`)
	}
	rapid.Check(t, func(t *rapid.T) {
		from, _ := mustApply(t, pick(t, genObject(t, 3, hardKey), genValue(t, 3, hardKey), genState(t)), strings.Join(genUpdates(t), ""))
		to, _ := mustApply(t, pick(t, from, from, genObject(t, 3, hardKey), genValue(t, 3, hardKey)), strings.Join(genUpdates(t), ""))
		difference, err := apply.Diff(open(from), open(to))
		if err != nil {
			t.Fatal(err)
		}
		update := difference.Update()
		result, report := mustApply(t, from, update.String())
		if len(report.Warnings) > 0 || !reflect.DeepEqual(meaning(result), meaning(to)) {
			t.Fatalf("from %.2000s\nto %.2000s\nthe diff %.2000s\ngave %.2000s %v", from, to, update, result, report.Warnings)
		}
	})
}

func TestStreamEqualsBatchHoweverItIsCut(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		options := apply.ParseOptions{Format: apply.Format(evenly(t, 2)), Variables: apply.Variables{"v": apply.StringValue("$v")}}
		input := pick(t, "", "\uFEFF")
		for _, update := range genUpdates(t) {
			input += fmt.Sprintf(pick(t, "%s\n", "%s", "[%[1]s,\n%[1]s] ", " [] %s\r\n"), update)
			input += pick(t, `{"é😀":[NaN,-Infinity,Infinity]}`, `{"{{v}}":"{{v}}\u00e9"}`, `[{"n":{"$int.add":1}},{"n":{"$list.pop":0}}]`)
		}
		input += pick(t, "", "", "\n", " 125 ", " 1e3", " true", `{"a":"{{w}}"}`, `{"a":1,}`, `[{"z":1},`, "{\"\xff\":1}", `{"a":Na`)
		run := func(cut func() int) (outcome string) {
			state, stream := open("{}"), apply.NewStream("in", options)
			var err error
			for rest, last := input, false; err == nil && !last; {
				size := min(cut(), len(rest))
				testkit.Must(stream.Write([]byte(rest[:size])))
				next := stream.Next
				if rest, last = rest[size:], size == len(rest); last {
					next = stream.Last
				}
				var documents []apply.Document
				documents, err = next()
				for _, warning := range testkit.Must(state.Apply(documents, apply.Options{})).Warnings {
					outcome += warning.String()
				}
			}
			if syntax, ok := errors.AsType[*apply.SyntaxError](err); ok {
				outcome += fmt.Sprint(" stopped on line ", syntax.Line)
			}
			return outcome + string(testkit.Must(state.Render(apply.Layout{})).Bytes())
		}
		longest := max(1<<evenly(t, 8), len(input)/50)
		if whole, cut := run(func() int { return len(input) }), run(func() int { return 1 + evenly(t, longest) }); whole != cut {
			t.Fatalf("from %q\nwhole: %.2000s\ncut: %.2000s", input, whole, cut)
		}
	})
}

// A large source is parsed in slices, while it is applied.
func TestLargeSourceIsTheSameInSlices(t *testing.T) {
	const count = 20_000
	lines := strings.Repeat(testkit.Add+"\n", count)
	for name, source := range map[string]string{
		"lines":          lines,
		"a list":         "[\n" + strings.Repeat(testkit.Add+",\n", count-1) + testkit.Add + "]",
		"many lines":     strings.Repeat("{\"n\":\n{\"$int.add\":1}}", count),
		"a late comment": lines + "// done",
		"a list in back": strings.Repeat(testkit.Add+"\n", count-1) + "[" + testkit.Add + "]",
	} {
		if result, _ := mustApply(t, `{"n":0}`, source); result != fmt.Sprintf(`{"n":%d}`, count) {
			t.Errorf("%s: got %s", name, result)
		}
	}
	for source, want := range map[string]string{lines + "{,}": "in:20001:2: ", "{,}\n" + lines + "{,}": "in:1:2: "} {
		if _, err := apply.Parse("in", []byte(source), apply.ParseOptions{}); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("got %v, want an error at %s", err, want)
		}
	}
}

func TestLongDocumentComesAsSoonAsItEnds(t *testing.T) {
	document := `{"a":["` + strings.Repeat(`}]\"\\`, 200_000) + `"]}`
	input := "[" + document + "," + document + `,{"b":` + strings.Repeat(" ", 1<<20) + "?" + strings.Repeat(" ", 4<<20)
	stream, count := apply.NewStream("in", apply.ParseOptions{}), 0
	for at := 0; at < len(input); at += 4999 {
		end := min(at+4999, len(input))
		testkit.Must(stream.Write([]byte(input[at:end])))
		documents, err := stream.Next()
		if count += len(documents); count != min(2, end/(len(document)+1)) {
			t.Fatalf("after %d bytes there are %d documents", end, count)
		}
		if err != nil {
			return
		}
	}
	t.Error("the fault in the last document was not found")
}

// A lone $if.eq goes through an index. Beside a second condition it does not.
func TestIndexedConditionEqualsTheGeneralOne(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var updates strings.Builder
		for range 60 {
			fmt.Fprintf(&updates, `{"l":{"$if.none":{"id":{"$if.eq":%d.0<more>}},"$list.append":{"id":%[1]d}}}`, evenly(t, 60))
			fmt.Fprintf(&updates, pick(t, `{"l":{"$list.pop":%d}}`, `{"l":{"%d":{"id":{"$int.add":1}}}}`, `{"l":{"$set.add":%d}}`, `{"l":{"$list.append":%d}}`), evenly(t, 60))
		}
		state := `{"l":[` + strings.Repeat(`{"id":1},`, 50) + "0]}"
		indexed, _ := mustApply(t, state, strings.ReplaceAll(updates.String(), "<more>", ""))
		general, _ := mustApply(t, state, strings.ReplaceAll(updates.String(), "<more>", `,"$if.exists":true`))
		if indexed != general {
			t.Fatalf("with the index: %s\nwithout: %s", indexed, general)
		}
	})
}
