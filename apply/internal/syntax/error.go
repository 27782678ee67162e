package syntax

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"
)

// Problem is a fault at an offset in some text.
type Problem struct {
	Offset int
	Cause  string
	// Incomplete is set when more text could still make the input right.
	Incomplete bool
}

func (p *Problem) Error() string { return p.Cause }

// Origin says where a text starts: its source, and how many whole lines and
// then characters of that source came before it.
type Origin struct {
	Source         string
	Lines, Columns int
}

// After returns the origin of whatever follows text.
func (o Origin) After(text string) Origin {
	if last := strings.LastIndexByte(text, '\n'); last >= 0 {
		o.Lines += strings.Count(text, "\n")
		o.Columns = 0
		text = text[last+1:]
	}
	o.Columns += utf8.RuneCountInString(text)
	return o
}

// Error is a refusal of some text, with its place. It does not alias the text.
type Error struct {
	Source       string
	Line, Column int // from 1; the column counts characters
	Cause        string
	// Excerpt is two lines: the text around the fault, and a caret under it.
	Excerpt string
}

func (e *Error) Error() string {
	return fmt.Sprintf("%s:%d:%d: %s", e.Source, e.Line, e.Column, e.Cause)
}

// Locate places a problem found in text.
func (o Origin) Locate(text string, p *Problem) *Error {
	at := o.After(text[:p.Offset])
	return &Error{Source: o.Source, Line: at.Lines + 1, Column: at.Columns + 1, Cause: p.Cause, Excerpt: excerpt(text, p.Offset)}
}

func excerpt(text string, offset int) string {
	const context = 40 // characters on each side
	from, to := offset, offset
	for n := 0; n < context && from > 0 && text[from-1] != '\n'; n++ {
		_, size := utf8.DecodeLastRuneInString(text[:from])
		from -= size
	}
	for n := 0; n < context && to < len(text) && text[to] != '\n' && text[to] != '\r'; n++ {
		_, size := utf8.DecodeRuneInString(text[to:])
		to += size
	}
	before, after := strings.Map(visible, text[from:offset]), strings.Map(visible, text[offset:to])
	if from > 0 && text[from-1] != '\n' {
		before = "…" + before
	}
	if to < len(text) && text[to] != '\n' && text[to] != '\r' {
		after += "…"
	}
	return before + after + "\n" + strings.Repeat(" ", cells(before)) + "^"
}

func visible(r rune) rune {
	switch {
	case unicode.IsSpace(r):
		return ' '
	case !unicode.IsPrint(r):
		return utf8.RuneError
	}
	return r
}

// cells returns how wide a terminal draws text.
func cells(text string) int {
	total := 0
	for _, r := range text {
		if kind := width.LookupRune(r).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
			total += 2
		} else if !unicode.Is(unicode.Mn, r) {
			total++
		}
	}
	return total
}
