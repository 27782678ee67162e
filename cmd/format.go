package cmd

import (
	"strings"

	"github.com/tidwall/pretty"

	"github.com/stateup/stateup/apply"
)

// format returns a value as it is printed, with its newline: for people on a
// terminal, and on one line elsewhere. It may alias the state.
func (s *session) format(value apply.Value, raw bool) (apply.Text, error) {
	if text, isString := value.Text(); isString && raw {
		return apply.Text{[]byte(strings.ToValidUTF8(text, "\uFFFD") + "\n")}, nil
	}
	spacing := apply.Compact
	if isTerminal(s.stdout) {
		spacing = apply.Pretty
	}
	text, err := value.JSON(spacing)
	if wantsColour(s.stdout) {
		text = apply.Text{pretty.Color(text.Bytes(), nil)}
	}
	return append(text, []byte("\n")), err
}

// formatCopy is format for a value that is printed after its state is gone.
func (s *session) formatCopy(value apply.Value, raw bool) ([]byte, error) {
	text, err := s.format(value, raw)
	return text.Bytes(), err
}

func (s *session) printValue(value apply.Value, raw bool) error {
	text, err := s.format(value, raw)
	if err != nil {
		return err
	}
	return s.print(text...)
}
