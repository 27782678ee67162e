package apply_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stateup/stateup/apply"
	"github.com/stateup/stateup/scripts/testkit"
)

// Whatever a batch remembers of where keys are must not outlive a rename.
func TestKeyIsFreeAfterARenameInALongBatch(t *testing.T) {
	var state strings.Builder
	for i := range 100 {
		fmt.Fprintf(&state, `"k%d":0,`, i)
	}
	const add = `{"k7":{"$int.add":1}}`
	updates := strings.Repeat(add, 200) + `{"$dict.rename":["k7","renamed"]}` + add
	result, _ := mustApply(t, "{"+state.String()+`"end":0}`, updates)
	if !strings.Contains(result, `"renamed":200,`) || !strings.HasSuffix(result, `"k7":1}`) {
		t.Errorf("got %s", result)
	}
}

func mustPatch(t fataler, state, patch string) string {
	opened := open(state)
	documents := testkit.Must(apply.Parse("patch", []byte(patch), apply.ParseOptions{Format: apply.JSONPatch}))
	if _, err := opened.Apply(documents, apply.Options{}); err != nil {
		t.Fatalf("applying %s: %v", patch, err)
	}
	return string(testkit.Must(opened.Render(apply.Layout{})).Bytes())
}

// Small copies are made as text, and large ones share theirs.
func TestEachCopyIsOfTheValueAsItThenWas(t *testing.T) {
	const patch = `[
		{"op":"add","path":"/a/-","value":1}, {"op":"copy","from":"/a","path":"/b"},
		{"op":"add","path":"/a/-","value":2}, {"op":"copy","from":"/a","path":"/c"},
		{"op":"add","path":"/b/-","value":3}]`
	for _, length := range []int{1, 200_000} {
		start := "[" + strings.Repeat("0,", length)
		want := `{"a":` + start + `0,1,2],"b":` + start + `0,1,3],"c":` + start + `0,1,2]}`
		if got := mustPatch(t, `{"a":`+start+`0]}`, patch); got != want {
			t.Errorf("with %d elements, the result ends in %s", length, got[max(0, len(got)-40):])
		}
	}
}

// A state's bytes may be a mapped file that is gone when the report is read.
func TestReportsAliasNothing(t *testing.T) {
	stateText := []byte(`{"users":{"ada":"text"},"n":1,"l":[{"a":"b"}],"gone":2,` +
		`"$stateup":{"version":1,"expires":{"/gone":"2020-01-01T00:00:00Z"}}}`)
	updatesText := []byte(`{"users":{"$dict.each":{"$int.add":1}},"n":{"$int.add":1,"$int.ad":1},"l":{"$list.pop":0},"$log.label":"hook"}`)
	state := testkit.Must(apply.Open("state", stateText, now))
	documents := testkit.Must(apply.Parse("in", updatesText, apply.ParseOptions{}))
	report := testkit.Must(state.Apply(documents, apply.Options{Explain: true}))
	describe := func() string { return fmt.Sprintf("%#v %#v %s", report.Warnings, report.Changes, report.Popped) }

	before := describe()
	clear(stateText)
	clear(updatesText)
	if after := describe(); after != before || len(report.Warnings) != 2 || len(report.Changes) != 3 {
		t.Errorf("the report was\n%s\nand is now\n%s", before, after)
	}
}
