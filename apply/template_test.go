package apply_test

import (
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/stateup/stateup/apply"
	"github.com/stateup/stateup/scripts/testkit"
)

// outcome is the state and the warnings that documents lead to.
func outcome(stateText string, documents []apply.Document) string {
	state := open(stateText)
	var messages []string
	for _, warning := range testkit.Must(state.Apply(documents, apply.Options{})).Warnings {
		messages = append(messages, warning.Label+warning.Path.String()+warning.Message)
	}
	return rendered(state) + strings.Join(messages, "\n")
}

var placeForHole = regexp.MustCompile(`"[abx]"|true`)

func genTemplate(t *rapid.T) string {
	template := placeForHole.ReplaceAllStringFunc(genUpdate(t, 2), func(old string) string {
		return pick(t, old, `"{{v}}"`, `"{{w}}"`, `"{{v}}-{{w}}"`, `"$${{v}}"`, `"${{w}}"`, `"\n{{w}}"`)
	})
	return pick(t, template, template, template, `{"$log.label":"{{v}}","l":[{"$time.now":null}],"in":`+template+"}")
}

func genOutsideValue(t *rapid.T) apply.Value {
	text := pick(t, genScalar(t), `"$int.add"`, `"int.add"`, `"nt.add"`, `"{{w}}"`, `"\u0024$"`, `"`+strings.Repeat("k", 300)+`"`,
		`{"$value.delete":true,".add":{"$$x":[{"$time.now":null}]}}`, `[{"$int.add":1}]`, genValue(t, 2, genKey))
	return testkit.Must(apply.ParseValue("value", text))
}

// Variables, a template's fields, and the text that history keeps all mean the same.
func TestFilledDocumentsMeanTheSameEveryWay(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		state, text := genState(t), genTemplate(t)
		values := apply.Variables{"v": genOutsideValue(t), "w": genOutsideValue(t)}
		filled := testkit.Must(apply.Parse("in", []byte(text), apply.ParseOptions{Variables: values}))
		want := outcome(state, filled)

		template := apply.NewTemplate(apply.ParseOptions{})
		testkit.Must(0, template.Add("in", []byte(text)))
		var record []apply.Value
		for _, name := range template.Names() {
			record = append(record, values[name])
		}
		for range 2 { // the second time, its memory is used again
			testkit.Must(0, template.Fill("in", 1, record))
			if got := outcome(state, template.Take()); got != want {
				t.Fatalf("%s as a template gave\n%s\nwant\n%s", text, got, want)
			}
		}

		recorded := filled[0].AppendJSON(nil)
		options := apply.ParseOptions{Trusted: true, CheckLiterals: filled[0].HasMisplacedCommand()}
		if got := outcome(state, testkit.Must(apply.Parse("in", recorded, options))); got != want {
			t.Fatalf("%s, recorded as %s, gave\n%s\nwant\n%s", text, recorded, got, want)
		}
	})
}

func TestOutsideValuesAreStoredAsTheyAre(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		value := genOutsideValue(t)
		if strings.Count(value.String(), "{") > 1 && !strings.Contains(value.String(), "$time") {
			t.Skip("its keys may repeat, and merge")
		}
		options := apply.ParseOptions{Variables: apply.Variables{"v": value}}
		state := open("{}")
		documents := testkit.Must(apply.Parse("in", []byte(`{"plain":"{{v}}","list":{"$list.append":"{{v}}"},"keys":{"{{v}}":1}}`), options))
		report := testkit.Must(state.Apply(documents, apply.Options{}))
		key, isString := value.Text()
		if !isString {
			key = value.String()
		}
		isStored := state.Get(apply.Path{"plain"}).Equal(value) && state.Get(apply.Path{"list", "0"}).Equal(value)
		if !isStored || !state.Get(apply.Path{"keys", key}).Exists() || report.Warned > 0 {
			t.Fatalf("%s gave %s and %v", value, rendered(state), report.Warnings)
		}
	})
}
