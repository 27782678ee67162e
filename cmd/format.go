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
	if text, isString := value.Text(); isString && raw {
		return []byte(strings.ToValidUTF8(text, "\uFFFD") + "\n"), nil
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
