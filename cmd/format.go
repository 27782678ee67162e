package cmd

import (
	"strings"

	"github.com/tidwall/pretty"

	"github.com/stateup/stateup/apply"
	"github.com/stateup/stateup/cmd/internal/terminal"
)

// format returns a value as it is printed, with its newline: for people on a
// terminal, and on one line elsewhere. The text outlives the value's state.
func (s *session) format(value apply.Value, raw bool) ([]byte, error) {
	if raw && value.Kind() == apply.String {
		return []byte(bareText(value) + "\n"), nil
	}
	spacing := apply.Compact
	if terminal.Is(s.stdout) {
		spacing = apply.Pretty
	}
	text, err := value.JSON(spacing)
	if err != nil {
		return nil, err
	}
	if terminal.WantsColour(s.stdout) {
		text = apply.Text{pretty.Color(text.Bytes(), nil)}
	}
	return append(text, []byte("\n")).Bytes(), nil
}

// formatLines returns a list's elements one a line, even on a terminal.
func (s *session) formatLines(list apply.Value, raw bool) []byte {
	inColour := terminal.WantsColour(s.stdout)
	lines := make([]byte, 0, list.Size())
	for _, element := range list.Members() {
		switch {
		case raw && element.Kind() == apply.String:
			lines = append(lines, bareText(element)...)
		case inColour:
			lines = append(lines, pretty.Color([]byte(element.String()), nil)...)
		default:
			lines = append(lines, element.String()...)
		}
		lines = append(lines, '\n')
	}
	return lines
}

// bareText returns a string's text, with U+FFFD for a lone surrogate.
func bareText(value apply.Value) string {
	text, _ := value.Text()
	return strings.ToValidUTF8(text, "\uFFFD")
}

// printValues prints each value on a line of its own.
func (s *session) printValues(values []apply.Value, raw bool) error {
	for _, value := range values {
		line, err := s.format(value, raw)
		if err != nil {
			return err
		}
		if err := s.print(line); err != nil {
			return err
		}
	}
	return nil
}
