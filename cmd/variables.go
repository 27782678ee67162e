package cmd

import (
	"errors"
	"strings"
	"unicode/utf8"

	"github.com/spf13/pflag"

	"github.com/stateup/stateup/apply"
)

// addVariableFlags adds --arg and --argjson.
func (s *session) addVariableFlags(flags *pflag.FlagSet) {
	define := func(parse func(name, text string) (apply.Value, error)) func(string) error {
		return func(definition string) error {
			name, text, ok := strings.Cut(definition, "=")
			if !ok || !apply.IsVariableName(name) {
				return errors.New("write it as one argument, name=value, with a name of letters, digits, _ and -")
			}
			value, err := parse(name, text)
			s.variables[name] = value
			return err
		}
	}
	flags.Var(parsed{kind: "name=text", set: define(func(_, text string) (apply.Value, error) { return textValue(text) })},
		"arg", "fill {{name}} in keys, strings and PATH with text, always as data")
	flags.Var(parsed{kind: "name=JSON", set: define(parseInline)},
		"argjson", `the same with JSON: the string "{{name}}" becomes that value`)
}

func textValue(text string) (apply.Value, error) {
	if !utf8.ValidString(text) {
		return apply.Value{}, errors.New("the text is not UTF-8")
	}
	return apply.StringValue(text), nil
}
