package tree

import (
	"strings"

	"github.com/stateup/stateup/apply/internal/syntax"
)

// lineWidth is where the usual formatters break a list.
const lineWidth = 80

// sampleOpeners calls look with the offset and column of some of the first
// containers in text that open with bracket, until it returns false.
func sampleOpeners(text string, bracket byte, look func(at, column int) bool) {
	const samples, longLine = 64, 1000
	at := -1
	for range samples {
		next := strings.IndexByte(text[at+1:], bracket)
		if next < 0 {
			return
		}
		at += 1 + next
		// No string spans lines, so its own line tells whether it is in one.
		from := max(0, at-longLine)
		lineStart := from + strings.LastIndexAny(text[from:at], "\r\n") + 1
		if lineStart == from && from > 0 {
			return
		}
		if !syntax.EndsInString(text[lineStart:at]) && !look(at, at-lineStart) {
			return
		}
	}
}

// padding returns what the text puts inside a bracket when members follow on the same line.
func (t *Tree) padding(bracket byte) (padding string) {
	const sampleSize = 64 << 10
	sampleOpeners(t.text[:min(len(t.text), sampleSize)], bracket, func(at, _ int) bool {
		opening := t.withComments(gapAt(t.text[at+1:]))
		next := t.text[at+1+len(opening)]
		if next == '}' || next == ']' || opening.lineEnd() != "" || opening.hasComments() {
			return true
		}
		padding = string(opening)
		return false
	})
	return padding
}

// keepsShortListsOnALine reports whether most of the text's short lists of scalars stand on one line.
func (t *Tree) keepsShortListsOnALine() bool {
	if t.listsOnALine != nil {
		return *t.listsOnALine
	}
	votes := 0
	sampleOpeners(t.text, '[', func(at, column int) bool {
		const longEnough = 50 * lineWidth
		end, width := flatList(t.text, at, longEnough, &Indented)
		switch {
		case end < 0:
		case gap(t.text[at:end]).lineEnd() == "":
			votes++
		case column+width < lineWidth && t.original[at:end] == t.text[at:end]: // a comment may have broken it
			votes--
		}
		return true
	})
	t.listsOnALine = new(votes > 0)
	return votes > 0
}

// flatList returns the end of the list at at, and how wide it would be on one
// line. end is -1 unless it has scalars, only those, and is no wider than limit.
func flatList(text string, at, limit int, style *Style) (end, width int) {
	width = len("[]") + 2*len(style.listPadding)
	token, end := syntax.Token(text, at+1)
	if token == "]" {
		return -1, 0
	}
	for ; token != "]"; token, end = syntax.Token(text, end) {
		switch token {
		case "{", "[":
			return -1, 0
		case ",":
			width += len(style.comma)
		default:
			width += syntax.CodePoints(token[:min(len(token), 4*max(limit, 0))])
		}
		if width > limit {
			return -1, 0
		}
	}
	return end, width
}
