package syntax_test

import (
	"testing"

	"github.com/stateup/stateup/apply/internal/syntax"
)

func TestValueEndIsNotMisledByBracketsInStrings(t *testing.T) {
	for _, value := range []string{
		`[]`, `{}`, `[1,"a"]`, `{"a":[1],"b":"c"}`, `[[1],2]`, `{"a":{},"b":1}`, `[{"a":[]}]`,
		`["]"]`, `{"}":1}`, `["["]`, `["a","]","b"]`, `["\"]"]`, `["\\"]`, `["\"","]"]`, `[{"]":1}]`,
	} {
		if end := syntax.ValueEnd(" "+value+`,["]"],{"}":1}`, 1); end != 1+len(value) {
			t.Errorf("%s ends at %d", value, end-1)
		}
	}
}
