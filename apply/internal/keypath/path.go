// Package keypath names places in a state, and reads and writes those names.
//
// What must remain true: whatever the keys are, [Path.String] is one line that is
// safe to show on a terminal, and [Parse] reads it back as the same keys. Text
// that fills a placeholder is part of one key, and is never read as syntax.
package keypath

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/stateup/stateup/apply/internal/number"
	"github.com/stateup/stateup/apply/internal/syntax"
)

// Path names a place in a state by its keys; on a list, an integer key names
// an element. The empty Path is the root.
type Path []string

// Clone returns a copy that does not alias a state.
func (p Path) Clone() Path {
	clone := make(Path, len(p))
	for i, key := range p {
		clone[i] = strings.Clone(key)
	}
	return clone
}

// Overlap reports whether one path is at, above or below the other.
func Overlap(a, b Path) bool {
	shared := min(len(a), len(b))
	return slices.Equal(a[:shared], b[:shared])
}

// String writes the path as Parse reads it.
func (p Path) String() string {
	var buffer [128]byte // enough for most paths, which then cost one allocation
	return string(p.Append(buffer[:0]))
}

// Append appends what String returns.
func (p Path) Append(text []byte) []byte {
	if len(p) == 0 {
		return append(text, '.')
	}
	for i, key := range p {
		if needsQuotes(key) || i == 0 && misleadsAtStart(key) {
			text = appendQuoted(text, key)
			continue
		}
		if i > 0 {
			text = append(text, '.')
		}
		text = appendBare(text, key)
	}
	return text
}

// misleadsAtStart reports whether a path that starts with key would look like a
// JSON Pointer, a JSONPath or a flag.
func misleadsAtStart(key string) bool {
	return key[0] == '/' || key == "$" || key[0] == '-' && !number.IsInteger(key)
}

// needsQuotes reports whether key cannot stand bare, or could not be seen whole.
func needsQuotes(key string) bool {
	if key == "" || key[0] == '"' || key[0] == ' ' || key[len(key)-1] == ' ' {
		return true
	}
	for i := range len(key) {
		if c := key[i]; c < ' ' || c > '~' || c == '{' {
			// A lone surrogate is not UTF-8.
			return !utf8.ValidString(key) || strings.ContainsFunc(key, isUnprintable) || strings.Contains(key, "{{")
		}
	}
	return false
}

// isUnprintable reports whether r could end a line or drive a terminal.
func isUnprintable(r rune) bool {
	return unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp, unicode.Bidi_Control)
}

func mayHoldPlaceholder(text string) bool {
	_, rest, found := strings.Cut(text, "{{")
	return found && strings.Contains(rest, "}}")
}

func appendBare(text []byte, key string) []byte {
	for i := range len(key) {
		if c := key[i]; c == '.' || c == '[' || c == '\\' {
			text = append(text, '\\')
		}
		text = append(text, key[i])
	}
	return text
}

func appendQuoted(text []byte, key string) []byte {
	text = append(text, `["`...)
	for _, r := range escape(key) {
		if isUnprintable(r) {
			text = fmt.Appendf(text, `\u%04x`, r)
		} else {
			text = utf8.AppendRune(text, r)
		}
	}
	return append(text, `"]`...)
}

// escape returns text as the inside of a JSON string in which nothing is a placeholder.
func escape(text string) string {
	quoted := syntax.Quote(text)
	inside := quoted[1 : len(quoted)-1]
	for mayHoldPlaceholder(inside) {
		inside = strings.ReplaceAll(inside, "{{", `{\u007b`)
	}
	return inside
}
