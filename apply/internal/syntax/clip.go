package syntax

import (
	"strings"
	"unicode/utf8"
)

// ClipLength is about how many bytes of a key or value a message shows.
const ClipLength = 80

// Clip returns text, shortened if it is long, in memory of its own.
func Clip(text string) string {
	if len(text) <= ClipLength {
		return strings.Clone(text)
	}
	end := ClipLength
	for end > 0 && !utf8.RuneStart(text[end]) {
		end--
	}
	return text[:end] + "…"
}
