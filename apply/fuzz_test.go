package apply_test

import (
	"encoding/json"
	"regexp"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/stateup/stateup/apply"
	"github.com/stateup/stateup/scripts/testkit"
)

// valid asks another library whether text is JSON, give or take Python's floats.
func valid(text string) bool {
	return utf8.ValidString(text) && json.Valid([]byte(strings.NewReplacer("NaN", " 0 ", "-Infinity", " 0 ", "Infinity", " 0 ").Replace(text)))
}

var (
	trailingComma = regexp.MustCompile(`,\s*[]}]`)
	onlyComments  = regexp.MustCompile(`^(\s|//[^\n]*(\n|$)|/\*([^*]|\*+[^*/])*\*+/)*$`)
)

var seedStates = []string{
	`{"n":1,"l":[1,2.0,"x",{"a":null}],"o":{"a":1,"b":2}}`, "{\r\n\t\"n\": NaN,\r\n\t\"l\": [ -Infinity ]\r\n}", `{"n":1,"n":2,"\ud800":"\\"}`,
	`{"n":1,"o":{"a":1},"$stateup":{"version":1,"expires":{"/o/a":"2028-01-01T00:00:00Z","/n":"2020-01-01T00:00:00Z"}}}`,
	"// top\n{\"n\": 1, // one\n /* own */\n \"l\": [2 /* \" */, 1,], \"o\": { /* none */ },\n}", `[,]`, `{} /*`, "//",
	`[[],{}]`, " ", "\uFEFF{}", `{"n":1,}`, `{'n': True}`, `"NaNaN"`,
}

func FuzzState(f *testing.F) {
	for _, seed := range seedStates {
		f.Add(seed, uint16(0))
		f.Add(seed, uint16(900))
	}
	f.Fuzz(func(t *testing.T, text string, copies uint16) {
		if copies%1000 > 0 && len(text) < 200 { // to reach the code for large containers
			text = `{"n":[` + strings.Repeat(text+",", int(copies%1000)) + `0],"l":` + text + "}"
		}
		state, err := apply.Open("state", []byte(text), now)
		special := strings.Contains(text, "stateup") || strings.Contains(text, `\u00`) || apply.IsBlank([]byte(text)) || text[0] >= utf8.RuneSelf
		mayHaveComments := strings.Contains(text, "/") || trailingComma.MatchString(text)
		if !special && valid(text) != (err == nil) && (valid(text) || !mayHaveComments) {
			t.Fatalf("valid is %v, but the error is %v", valid(text), err)
		}
		if err != nil {
			return
		}
		want := text
		if onlyComments.MatchString(text) {
			want = strings.TrimSuffix(text, "\n") + "\n{}\n"
		}
		if same := string(testkit.Must(state.Render(apply.Layout{})).Bytes()); !special && same != want {
			t.Fatalf("untouched, it became %q", same)
		}
		for _, layout := range []apply.Layout{{Spacing: apply.Pretty}, {SortKeys: true}, {Spacing: apply.Compact}} {
			anew := strings.TrimPrefix(string(testkit.Must(state.Render(layout)).Bytes()), "\uFEFF")
			if difference, err := apply.Diff(state, open(anew)); !valid(anew) || len(difference.Changes) > 0 || err != nil {
				t.Fatalf("laid out anew, it became %q (%v, %v)", anew, difference.Changes, err)
			}
		}
	})
}

// checkDocuments applies what parses. It checks the result, and then that the
// same documents, aimed below a key where they can be, leave the rest alone.
func checkDocuments(t *testing.T, stateText, documentsText string, format apply.Format) {
	options := apply.ParseOptions{Format: format, Variables: apply.Variables{"v": testkit.Must(apply.ParseValue("v", `{"$x":[1]}`))}}
	run := func(stateText, documentsText string) (result string, ok bool) {
		state, err := apply.Open("state", []byte(stateText), now)
		documents, parseErr := apply.Parse("in", []byte(documentsText), options)
		if err != nil || parseErr != nil || len(documentsText) > 600 { // longer ones can ask for gigabytes
			return "", false
		}
		if _, err := state.Apply(documents, apply.Options{Explain: true}); err != nil {
			return "", false
		}
		result = string(testkit.Must(state.Render(apply.Layout{})).Bytes())
		if _, err := apply.Open("result", []byte(result), now); err != nil || valid(stateText) && !valid(result) {
			t.Fatalf("the result %q cannot be read: %v", result, err)
		}
		return result, true
	}
	if _, ok := run(stateText, documentsText); !ok || !valid(stateText) || !valid(documentsText) || strings.Contains(documentsText, `\u`) {
		return
	}
	const before, after = "{ \"\\u0061\" :1.50,\n\"in\":{\"z\":", "} ,\"b\":[ NaN ]"
	aimed := `{"in":{"z":` + documentsText + "}}"
	if format == apply.JSONPatch {
		aimed = strings.NewReplacer(`"path":"`, `"path":"/in/z`, `"from":"`, `"from":"/in/z`).Replace(laidOut(strings.NewReplacer("NaN", "0", "Infinity", "0").Replace(documentsText), "", ""))
	}
	if result, ok := run(before+stateText+after+"}", aimed); ok && (!strings.HasPrefix(result, before[:len(before)-4]) || !strings.Contains(result, after)) {
		t.Fatalf("bytes outside the target changed: %q", result)
	}
}

func FuzzUpdate(f *testing.F) {
	for i, row := range apply.Commands() {
		for _, argument := range []string{"1", `["a","c"]`, `{"$if.gt":1,"$value.delete":null}`} {
			f.Add(seedStates[i%4], `{"`+"nlo"[i%3:i%3+1]+`":{"`+row.Name+`":`+argument+`},"{{v}}":"{{v}}"}`)
		}
	}
	f.Fuzz(func(t *testing.T, state, update string) { checkDocuments(t, state, update, apply.Update) })
}

func FuzzPatch(f *testing.F) {
	for _, state := range seedStates {
		f.Add(state, `{"o":{"a":null,"c":{"d":1}},"l":[1]}`)
		f.Add(state, `[{"op":"copy","from":"","path":"/c"},{"op":"move","from":"/c/o","path":"/o/~0"},{"op":"remove","path":"/o/a"}]`)
		f.Add(state, `[{"op":"add","path":"/l/-","value":1},{"op":"replace","path":"/l/0","value":{}},{"op":"test","path":"/n","value":1}]`)
	}
	f.Fuzz(func(t *testing.T, state, patch string) {
		checkDocuments(t, state, patch, apply.MergePatch)
		checkDocuments(t, state, patch, apply.JSONPatch)
	})
}

func FuzzDuration(f *testing.F) {
	for _, seed := range []string{"90s", "1h30m", "3d", "1.5h", "-5ms", "", "1e9s", "9999999999w", "2027-01-02T12:00:00.0001Z", "9999-12-31T23:59:59-01:00"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		ours, err := apply.ParseDuration(text)
		if theirs, theirErr := time.ParseDuration(text); err == nil && theirErr == nil && (ours-theirs).Abs() > 10*time.Microsecond {
			t.Fatalf("it is %v to us, and %v to Go", ours, theirs)
		}
		if utf8.ValidString(text) {
			result, _ := mustApply(t, `{"k":1}`, `{"k":{"$ttl.set":`+apply.StringValue(text).String()+"}}")
			if state := open(result); state.Revision() > 0 {
				t.Fatalf("%s holds a deadline that is already past", result)
			}
		}
	})
}
