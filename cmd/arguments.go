package cmd

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/stateup/stateup/apply"
)

// notAFlag hides a leading minus from the flag parser. No real argument holds a NUL.
const notAFlag = "\x00"

// protectNegativeNumbers lets -1 be an argument without --.
func protectNegativeNumbers(root *cobra.Command, args []string) []string {
	protected := append([]string{}, args...) // never nil, for which cobra reads os.Args
	if !slices.ContainsFunc(args, isNegativeNumber) {
		return protected
	}
	verb, _, _ := root.Find(args)
	for i := 0; i < len(args) && args[i] != "--"; i++ {
		if isNegativeNumber(args[i]) {
			protected[i] = notAFlag + args[i]
		} else if takesNextArgument(verb, args[i]) {
			i++
		}
	}
	return protected
}

func isNegativeNumber(arg string) bool {
	return len(arg) > 1 && arg[0] == '-' && (arg[1] >= '0' && arg[1] <= '9' || arg[1] == '.') || arg == "-Infinity"
}

func takesNextArgument(verb *cobra.Command, arg string) bool {
	var flag *pflag.Flag
	if name, isLong := strings.CutPrefix(arg, "--"); isLong {
		flag = verb.Flag(name)
	} else if len(arg) == 2 && arg[0] == '-' {
		flag = verb.Flags().ShorthandLookup(arg[1:])
	}
	return flag != nil && flag.NoOptDefVal == ""
}

// between checks the number of arguments. A negative most is no limit.
func between(least, most int) cobra.PositionalArgs {
	return func(verb *cobra.Command, args []string) error {
		if len(args) < least {
			return fmt.Errorf("%s is missing; the usage is: stateup %s", strings.Fields(verb.Use)[len(args)+1], verb.Use)
		}
		if most >= 0 && len(args) > most {
			return fmt.Errorf("too many arguments (is a quote missing?); the usage is: stateup %s", verb.Use)
		}
		return nil
	}
}

// parsed is a flag whose text goes to a function.
type parsed struct {
	kind, initial string
	set           func(text string) error
}

func (p parsed) Type() string          { return p.kind }
func (p parsed) String() string        { return p.initial }
func (p parsed) Set(text string) error { return p.set(text) }

// addChoice adds a flag that takes one of a few words; the first is the default.
func addChoice(verb *cobra.Command, flags *pflag.FlagSet, name, usage string, words []string, choose func(index int)) {
	flags.Var(parsed{strings.Join(words, "|"), words[0], func(text string) error {
		if !slices.Contains(words, text) {
			return errors.New("use one of " + strings.Join(words, ", "))
		}
		choose(slices.Index(words, text))
		return nil
	}}, name, usage)
	completeFlag(verb, name, cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp))
}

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
	flags.Var(parsed{kind: "name=JSON", set: define(apply.ParseValue)},
		"argjson", `the same with JSON: the string "{{name}}" becomes that value`)
}

func textValue(text string) (apply.Value, error) {
	if !utf8.ValidString(text) {
		return apply.Value{}, errors.New("the text is not UTF-8")
	}
	return apply.StringValue(text), nil
}

// path reads a PATH and fills its placeholders.
func (s *session) path(text string) (apply.Path, error) {
	if !utf8.ValidString(text) {
		return nil, usageError("the PATH %q is not UTF-8", text)
	}
	return s.variables.FillPath(apply.ParsePath(text))
}
