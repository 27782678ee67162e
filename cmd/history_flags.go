package cmd

import (
	"errors"
	"os"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"github.com/stateup/stateup/apply/history"
	"github.com/stateup/stateup/apply/txn"
)

func whenFlag(into **history.When) parsed {
	return parsed{kind: "WHEN", set: func(text string) error {
		if text == "" {
			return errUnsetVariable
		}
		when, err := history.ParseWhen(text)
		*into = &when
		return err
	}}
}

// addAtFlag lets a verb that reads one state read it as it was.
func (s *session) addAtFlag(verb *cobra.Command) {
	verb.Flags().Var(whenFlag(&s.at), "at", "read a tracked state as it was: after this update's number, at this time, or this long ago")
}

// pastSource returns the state at l as --at asks for it.
func (s *session) pastSource(l location) (*txn.Source, error) {
	if err := l.checkRereadable("--at"); err != nil {
		return nil, err
	}
	return s.handle(l).At(s.ctx(), *s.at)
}

func labelFlag(into *string) parsed {
	return parsed{kind: "TEXT", set: func(text string) error {
		if text == "" {
			return errUnsetVariable
		}
		*into = text
		return checkLabel(text)
	}}
}

// labelOrDefault returns a flag's label, or if that is empty, the environment's.
func labelOrDefault(given string) (string, error) {
	if given != "" {
		return given, nil
	}
	label := os.Getenv("STATEUP_LABEL")
	if err := checkLabel(label); err != nil {
		return "", usageError("STATEUP_LABEL: %w", err)
	}
	return label, nil
}

func checkLabel(label string) error {
	if !utf8.ValidString(label) {
		return errors.New("it is not UTF-8")
	}
	return nil
}
