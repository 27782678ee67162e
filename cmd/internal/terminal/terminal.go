// Package terminal writes what is meant for people: warnings, errors, colour and
// the progress line.
//
// What must remain true: text from a state or an update reaches a terminal only
// through [OneLine], and no password in a URL reaches it at all.
package terminal

import (
	"io"
	"os"
	"strconv"
	"unicode"
	"unicode/utf8"

	"golang.org/x/term"
)

// Is reports whether a reader or a writer is a terminal.
func Is(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// Width returns the number of columns of a terminal, and 0 for any other stream.
func Width(stream io.Writer) int {
	file, ok := stream.(*os.File)
	if !ok || !Is(file) {
		return 0
	}
	width, _, err := term.GetSize(int(file.Fd()))
	if err != nil || width == 0 { // a serial line, say, does not know
		return 80
	}
	return width
}

// WantsColour reports whether stream is a terminal whose user has not turned colour off.
func WantsColour(stream io.Writer) bool {
	return os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb" && Is(stream)
}

// Colour is a terminal's code for a colour.
type Colour string

// The colours.
const (
	Faint  Colour = "2"
	Red    Colour = "31"
	Green  Colour = "32"
	Yellow Colour = "33"
)

// Painter colours text for one stream.
type Painter struct{ enabled bool }

// PainterFor returns the painter for stream, which adds no colour unless it wants that.
func PainterFor(stream io.Writer) Painter { return Painter{WantsColour(stream)} }

// Paint returns text on one line, in a colour.
func (p Painter) Paint(colour Colour, text string) string {
	if !p.enabled {
		return OneLine(text)
	}
	return "\x1b[" + string(colour) + "m" + OneLine(text) + "\x1b[0m"
}

// OneLine escapes whatever could end a line or drive a terminal.
func OneLine(text string) string {
	var escaped []byte
	copied := 0 // how much of text is in escaped
	for at := 0; at < len(text); {
		if ' ' <= text[at] && text[at] <= '~' {
			at++
			continue
		}
		r, size := utf8.DecodeRuneInString(text[at:])
		isInvalid := r == utf8.RuneError && size == 1
		if isInvalid || unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp, unicode.Bidi_Control) {
			quoted := strconv.QuoteToASCII(text[at : at+size])
			escaped = append(escaped, text[copied:at]...)
			escaped = append(escaped, quoted[1:len(quoted)-1]...)
			copied = at + size
		}
		at += size
	}
	return string(escaped) + text[copied:]
}
