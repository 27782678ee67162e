package keypath

import (
	"fmt"
	"slices"
	"strings"

	"github.com/stateup/stateup/apply/internal/limit"
	"github.com/stateup/stateup/apply/internal/syntax"
)

// Typed is a path as somebody typed it. Beyond its keys, it knows which steps
// must be elements of a list, which dots could have been meant as part of a key,
// and where the placeholders are. The zero Typed is the root.
type Typed struct {
	text   string
	steps  []step
	values map[string]string // the text of each placeholder that has been filled
}

// step is one key of a typed path.
type step struct {
	form  form
	parts []part
	start int // its offset in the typed text
	// afterDot is set if a dot stands before it, even the leading one.
	afterDot bool
}

type form uint8

const (
	bare    form = iota // key
	quoted              // ["key"] or "key"
	element             // [0]
)

// part is a stretch of a key: its own text, or the name of a placeholder.
type part struct {
	text          string
	isPlaceholder bool
}

// Len returns the number of keys.
func (t Typed) Len() int { return len(t.steps) }

// Parent returns the path less its last key, which it must have.
func (t Typed) Parent() Typed {
	t.steps = t.steps[:len(t.steps)-1]
	return t
}

// Names returns the names of the placeholders, in order.
func (t Typed) Names() []string {
	var names []string
	for _, step := range t.steps {
		for _, part := range step.parts {
			if part.isPlaceholder {
				names = append(names, part.text)
			}
		}
	}
	return names
}

// Fill returns the path with text for its placeholders. Those that values does
// not name stay open.
func (t Typed) Fill(values map[string]string) (Typed, error) {
	size := 0
	for _, name := range t.Names() {
		if len(values[name]) > limit.MaxSize-size {
			return Typed{}, fmt.Errorf("with its placeholders filled, the PATH is %w", limit.ErrTooLarge)
		}
		size += len(values[name])
	}
	t.values = values
	return t, nil
}

// Open returns the names of the placeholders that nothing has filled.
func (t Typed) Open() []string {
	return slices.DeleteFunc(t.Names(), func(name string) bool {
		_, isFilled := t.values[name]
		return isFilled
	})
}

// Keys returns the path, up to the first key that has an open placeholder.
func (t Typed) Keys() Path {
	keys := make(Path, 0, len(t.steps))
	for _, step := range t.steps {
		key, isWhole := t.join(step.parts)
		if !isWhole {
			break
		}
		keys = append(keys, key)
	}
	return keys
}

// join returns the key that parts make. An open placeholder stands as it was typed.
func (t Typed) join(parts []part) (key string, isWhole bool) {
	var text strings.Builder
	isWhole = true
	for _, part := range parts {
		value, isFilled := t.values[part.text]
		switch {
		case !part.isPlaceholder:
			text.WriteString(part.text)
		case isFilled:
			text.WriteString(value)
		default:
			text.WriteString("{{" + part.text + "}}")
			isWhole = false
		}
	}
	return text.String(), isWhole
}

// Literal returns the path with each open placeholder taken for plain text.
func (t Typed) Literal() Path {
	keys := make(Path, len(t.steps))
	for i, step := range t.steps {
		keys[i], _ = t.join(step.parts)
	}
	return keys
}

// IsUncheckedIndex reports whether step i is an index that follows an open
// placeholder, so that no check can tell whether it meets a list.
func (t Typed) IsUncheckedIndex(i int) bool { return t.steps[i].form == element && i > len(t.Keys()) }

// Templates returns each key as the inside of a JSON string. Every placeholder,
// filled or not, stands in it as {{name}}, and no other text can pass for one.
func (t Typed) Templates() []string {
	templates := make([]string, len(t.steps))
	for i, step := range t.steps {
		var text strings.Builder
		for _, part := range step.parts {
			if part.isPlaceholder {
				text.WriteString("{{" + escape(part.text) + "}}")
			} else {
				text.WriteString(escape(part.text))
			}
		}
		templates[i] = text.String()
	}
	return templates
}

// PlaceholderAt returns the name of the placeholder that text starts with, or "".
// A name is any text without braces, as the field of a record has dots and brackets.
func PlaceholderAt(text string) string {
	rest, isOpened := strings.CutPrefix(text, "{{")
	if !isOpened {
		return ""
	}
	end := strings.IndexAny(rest, "{}")
	if end < 0 || !strings.HasPrefix(rest[end:], "}}") {
		return ""
	}
	return rest[:end]
}

// splitPlaceholders cuts text into its own stretches and its placeholders.
func splitPlaceholders(text string) []part {
	var parts []part
	start := 0
	for at := 0; at < len(text); {
		name := PlaceholderAt(text[at:])
		if name == "" {
			at++
			continue
		}
		parts = append(parts, part{text: text[start:at]}, part{text: name, isPlaceholder: true})
		at += len("{{}}") + len(name)
		start = at
	}
	return append(parts, part{text: text[start:]})
}

// unquoteParts decodes parts that were cut from the inside of a checked JSON string.
func unquoteParts(parts []part) []part {
	for i := range parts {
		parts[i].text = syntax.Unquote(`"` + parts[i].text + `"`)
	}
	return parts
}
