package tree

import "github.com/stateup/stateup/apply/internal/syntax"

// walker steps through checked text that is a run of members.
// Declare one before its loop: a for clause would copy it at each step.
type walker struct {
	text     string
	isObject bool

	// The current member: its head runs from start to valueStart.
	start, keyStart, keyEnd, valueStart, end int
	keyHasEscapes                            bool
}

// walk returns a walker over the members in a container's whole text.
func walk(text string) walker {
	return walker{text: text[1 : len(text)-1], isObject: text[0] == '{'}
}

func (w *walker) next() bool {
	text := w.text
	at := syntax.SkipSeparator(text, w.end)
	if at == len(text) {
		return false
	}
	w.start = w.end
	if w.isObject {
		w.keyStart = at
		w.keyEnd, w.keyHasEscapes = syntax.KeyEnd(text, at)
		at = syntax.SkipSeparator(text, w.keyEnd)
	}
	w.valueStart = at
	w.end = syntax.ValueEnd(text, at)
	return true
}

func (w *walker) head() string      { return w.text[w.start:w.valueStart] }
func (w *walker) quotedKey() string { return w.text[w.keyStart:w.keyEnd] }
func (w *walker) key() string       { return decodeKey(w.quotedKey(), w.keyHasEscapes) }
func (w *walker) valueText() string { return w.text[w.valueStart:w.end] }
func (w *walker) value() Value      { return Literal(w.valueText()) }

// skip passes count members, and returns the offset past them.
func (w *walker) skip(count int) int {
	for range count {
		w.next()
	}
	return w.end
}

// count passes the remaining members, and returns how many there were.
func (w *walker) count() int {
	count := 0
	for w.next() {
		count++
	}
	return count
}
