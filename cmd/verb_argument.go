package cmd

import (
	"fmt"
	"math/big"
	"regexp"
	"strings"

	"github.com/stateup/stateup/apply"
)

// verbArgument is the ARG of a one-command verb.
type verbArgument struct {
	value  apply.Value // missing, and so null, if ARG was left out
	isText bool        // it is data, exactly as given, and holds no placeholder
}

// argument returns ARG, from the verb's arguments or from the file of --from.
func (o *oneCommand) argument(s *session, args []string) (verbArgument, error) {
	switch {
	case o.asText && o.asJSON:
		return verbArgument{}, usageError("-s and --json contradict each other")
	case !o.argumentFile.given:
		return o.readArgument(args[2:])
	case o.argumentFile.text == "":
		return verbArgument{}, usageError("--from is empty; is a shell variable unset?")
	case o.argumentFile.text == standardStream && args[0] == standardStream:
		return verbArgument{}, usageError("standard input cannot carry both the state and ARG")
	}
	name, data, err := s.readFile(o.argumentFile.text)
	if err != nil {
		return verbArgument{}, err
	}
	if o.asText {
		value, err := textValue(string(data))
		if err != nil {
			return verbArgument{}, fmt.Errorf("%s: %w", name, err)
		}
		return verbArgument{value: value, isText: true}, nil
	}
	if apply.IsBlank(data) {
		return verbArgument{}, fmt.Errorf("%s is empty; did the command that writes it fail?", name)
	}
	value, err := apply.ReadValue(name, data)
	if err != nil {
		return verbArgument{}, fmt.Errorf("%w%s", err, o.ifTakesText("; to pass it as text, add -s"))
	}
	return verbArgument{value: value}, nil
}

// readArgument reads ARG, which is all that rest holds unless it was left out.
func (o *oneCommand) readArgument(rest []string) (verbArgument, error) {
	switch {
	case o.asText && len(rest) == 0:
		return verbArgument{}, usageError("-s needs an ARG")
	case len(rest) == 0:
		return verbArgument{}, nil
	case o.asText:
		return textArgument(rest[0])
	}
	text := rest[0]
	value, err := parseInline("ARG", text)
	if err == nil {
		return verbArgument{value: value}, nil
	}
	if strings.TrimSpace(text) == "" {
		return verbArgument{}, usageError("ARG is empty; is a shell variable unset?%s", o.ifTakesText(" For empty text, add -s"))
	}
	if number, isNumber := respellNumber(text); isNumber {
		return verbArgument{}, usageError("ARG: JSON spells %s as %s%s", text, number, o.ifTakesText("; to pass it as text, add -s"))
	}
	if name := strings.Trim(text, "{}"); text == "{{"+name+"}}" {
		return verbArgument{}, usageError(`ARG is JSON, so a placeholder goes in a string: '"%s"'`, text)
	}
	if o.takesWords() && !o.asJSON && !strings.ContainsAny(text, `"{[`) {
		return textArgument(text)
	}
	if advice := o.ifTakesText("; ARG is JSON, so to pass it as text, add -s"); advice != "" {
		return verbArgument{}, usageError("%w%s", err, advice)
	}
	return verbArgument{}, usageError("%w; ARG is %s, in JSON", err, o.row.Argument())
}

func textArgument(text string) (verbArgument, error) {
	value, err := textValue(text)
	if err != nil {
		return verbArgument{}, usageError("ARG: %w", err)
	}
	return verbArgument{value: value, isText: true}, nil
}

// takesWords reports whether the only strings that the command takes are words
// such as 10m or unix. None of those is JSON, so they need no -s.
func (o *oneCommand) takesWords() bool { return o.row.Family() == "ttl" || o.row.Family() == "time" }

// ifTakesText returns advice to add -s, unless the command would refuse any text.
func (o *oneCommand) ifTakesText(advice string) string {
	if kinds := o.row.Argument(); kinds == "any value" || strings.HasSuffix(kinds, "a string") {
		return advice
	}
	return ""
}

// respellNumber returns JSON's spelling of a number such as .5, 007, +1, 2., 1_000 or 0x1f.
func respellNumber(text string) (number string, isNumber bool) {
	text = strings.TrimPrefix(strings.ReplaceAll(text, "_", ""), "+")
	digits, isNegative := strings.CutPrefix(text, "-")
	sign := ""
	if isNegative {
		sign = "-"
	}
	if hexadecimal, found := strings.CutPrefix(digits, "0x"); found {
		integer, isValid := new(big.Int).SetString(hexadecimal, 16)
		return sign + integer.String(), isValid
	}
	// Compiled here, since only a mistake pays for it.
	parts := regexp.MustCompile(`^0*(\d*)(?:(\.)(\d*))?([eE][-+]?\d+)?$`).FindStringSubmatch(digits)
	if parts == nil || !strings.ContainsAny(strings.TrimSuffix(digits, parts[4]), "0123456789") {
		return "", false
	}
	whole, point, fraction, exponent := parts[1], parts[2], parts[3], parts[4]
	if whole == "" {
		whole = "0"
	}
	if point != "" && fraction == "" {
		fraction = "0"
	}
	return sign + whole + point + fraction + exponent, true
}
