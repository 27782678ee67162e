package keypath

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/stateup/stateup/apply/internal/number"
	"github.com/stateup/stateup/apply/internal/syntax"
)

// Parse reads a typed path:
//
//	path    = "." | ["."] (key | bracket) {"." key | ["."] bracket}
//	key     = bare text, with \. \[ \] and \\ for those characters | JSON string
//	bracket = "[" (integer | JSON string) "]"
//
// Either kind of key may hold placeholders, written {{name}}.
func Parse(text string) (Typed, error) {
	switch {
	case text == "":
		return Typed{}, errors.New("the PATH is empty; is a shell variable unset? A lone dot names the whole state")
	case text == ".":
		return Typed{text: text}, nil
	case !utf8.ValidString(text):
		return Typed{}, fmt.Errorf("the PATH %q is not UTF-8", syntax.Clip(text))
	}
	p := parser{rest: text}
	typed := Typed{text: text}
	for p.rest != "" {
		start := len(text) - len(p.rest)
		step, err := p.step(len(typed.steps) == 0)
		if err != nil {
			return Typed{}, fmt.Errorf("the PATH %s %w", syntax.Clip(text), err)
		}
		step.start = start
		typed.steps = append(typed.steps, step)
	}
	return typed, nil
}

// parser reads steps off the front of a path. Its errors continue a sentence
// that starts with the path.
type parser struct{ rest string }

func (p *parser) skip(prefix string) bool {
	var found bool
	p.rest, found = strings.CutPrefix(p.rest, prefix)
	return found
}

func (p *parser) step(isFirst bool) (step, error) {
	s := step{afterDot: p.skip(".")}
	var err error
	switch {
	case p.skip("["):
		s.form, s.parts, err = p.bracket()
	case !s.afterDot && !isFirst:
		err = fmt.Errorf("needs a dot before %s", syntax.Clip(p.rest))
	case strings.HasPrefix(p.rest, `"`):
		s.form = quoted
		s.parts, err = p.quotedKey()
	default:
		s.parts, err = p.bareKey()
	}
	return s, err
}

// bareKey reads up to the next dot or bracket that is neither escaped nor in a placeholder.
func (p *parser) bareKey() ([]part, error) {
	if p.rest == "" || p.rest[0] == '.' {
		return nil, errors.New(`has an empty key; is a shell variable unset? Write \. for a dot in a key, and [""] for the empty key`)
	}
	var parts []part
	var text []byte
	for p.rest != "" && p.rest[0] != '.' && p.rest[0] != '[' {
		if name := PlaceholderAt(p.rest); name != "" {
			parts = append(parts, part{text: string(text)}, part{text: name, isPlaceholder: true})
			text = text[:0]
			p.skip("{{" + name + "}}")
			continue
		}
		// Before anything else, as in C:\Users, a backslash is itself.
		if len(p.rest) > 1 && p.rest[0] == '\\' && strings.IndexByte(`.[]\`, p.rest[1]) >= 0 {
			p.rest = p.rest[1:]
		}
		text = append(text, p.rest[0])
		p.rest = p.rest[1:]
	}
	return append(parts, part{text: string(text)}), nil
}

func (p *parser) quotedKey() ([]part, error) {
	token := p.rest[:syntax.StringEnd(p.rest, 0)]
	// The text is UTF-8, so this only lets lone surrogates through.
	if !jsontext.Value(token).IsValid(jsontext.AllowInvalidUTF8(true)) {
		return nil, errors.New(`has a quote that starts no JSON string; write a key as in ["a \"b\""]`)
	}
	p.skip(token)
	return unquoteParts(splitPlaceholders(token[1 : len(token)-1])), nil
}

// bracket reads what follows a [.
func (p *parser) bracket() (form, []part, error) {
	if strings.HasPrefix(p.rest, `"`) {
		parts, err := p.quotedKey()
		if err == nil && !p.skip("]") {
			err = errors.New("needs a ] after its quoted key")
		}
		return quoted, parts, err
	}
	inside, rest, isClosed := strings.Cut(p.rest, "]")
	switch {
	case isClosed && number.IsInteger(inside):
		p.rest = rest
		return element, []part{{text: inside}}, nil
	case isClosed && inside == "":
		return element, nil, errors.New(`has [], but a PATH names one place; to reach every element use list.each, and write \[ for a bracket in a key`)
	case PlaceholderAt(inside) != "":
		return element, nil, errors.New("has a placeholder in brackets; put it after a dot, as in list.{{name}}")
	}
	return element, nil, errors.New(`has a [ that starts neither an index, as in [0] or [-1], nor a key, as in ["any key"]; write \[ for a bracket in a key`)
}
