package cmd

import (
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/stateup/stateup/apply"
)

var errUnsetVariable = errors.New("it is empty; is a shell variable unset?")

// parsed is a flag whose text goes to a function.
type parsed struct {
	kind    string // how help names the value
	initial string // how help shows the default
	set     func(text string) error
}

func (p parsed) Type() string          { return p.kind }
func (p parsed) String() string        { return p.initial }
func (p parsed) Set(text string) error { return p.set(text) }

// optionalText is a flag that tells empty text from not being given.
type optionalText struct {
	text  string
	given bool
}

func (o *optionalText) flag(kind string) parsed {
	return parsed{kind: kind, set: func(text string) error {
		*o = optionalText{text: text, given: true}
		return nil
	}}
}

// durationFlag takes a duration, or bare seconds as flock -w does.
func durationFlag(into *time.Duration, initial string) parsed {
	return parsed{kind: "DURATION", initial: initial, set: func(text string) error {
		if text != "" && text[len(text)-1] <= '9' {
			text += "s"
		}
		duration, err := apply.ParseDuration(text)
		if duration < 0 {
			return errors.New("it cannot be negative")
		}
		*into = duration
		return err
	}}
}

// addChoice adds a flag that takes one of a few words. initial is the default, if there is one.
func addChoice(verb *cobra.Command, flags *pflag.FlagSet, name, usage, initial string, words []string, choose func(index int)) {
	flags.Var(parsed{kind: strings.Join(words, "|"), initial: initial, set: func(text string) error {
		index := slices.Index(words, text)
		if index < 0 {
			return errors.New("use one of " + strings.Join(words, ", "))
		}
		choose(index)
		return nil
	}}, name, usage)
	completeFlag(verb, name, cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp))
}
