// Package syntax turns bytes into checked JSON text, and says what is wrong
// with text that fails the check. It reads what Python's json module writes:
// JSON, plus NaN, Infinity, -Infinity and lone surrogate escapes.
//
// What must remain true: jsontext is the only judge of what is valid. Whatever
// it cannot read is shown to it as text of the same length, so an offset means
// the same in both. An Error never aliases the text that it is about.
package syntax

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"
	"unsafe"

	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/stateup/stateup/apply/internal/limit"
)

// ToUTF8 returns the transformer that honours and drops a byte order mark.
// Bytes without one pass as they are, so bad ones are reported, not replaced.
func ToUTF8() transform.Transformer { return lossless{unicode.BOMOverride(transform.Nop)} }

// lossless fails where UTF-16's decoder would put U+FFFD in place of what it cannot read.
type lossless struct{ transform.Transformer }

func (l lossless) Transform(dst, src []byte, atEOF bool) (nDst, nSrc int, err error) {
	nDst, nSrc, err = l.Transformer.Transform(dst, src, atEOF)
	written := strings.Count(AsString(dst[:nDst]), "\uFFFD")
	if written > 0 && written > countReplacements(AsString(src[:nSrc])) {
		return 0, 0, errors.New("the UTF-16 text is cut short or has half of a surrogate pair")
	}
	return nDst, nSrc, err
}

// countReplacements counts U+FFFD in UTF-8 and in both orders of UTF-16.
func countReplacements(encoded string) int {
	return strings.Count(encoded, "\uFFFD") + strings.Count(encoded, "\xFF\xFD") + strings.Count(encoded, "\xFD\xFF")
}

// Decode returns data as text, which may alias it. name is the source's, for an error.
func Decode(name string, data []byte) (text string, err error) {
	if len(data) > limit.MaxSize {
		return "", fmt.Errorf("%s is %w", name, limit.ErrTooLarge)
	}
	// The transformer copies, and text that starts in ASCII has no mark.
	if len(data) > 0 && data[0] >= utf8.RuneSelf {
		data, _, err = transform.Bytes(ToUTF8(), data)
	}
	if err != nil {
		return "", fmt.Errorf("%s: %w", name, err)
	}
	return AsString(data), nil
}

// AsString views data as a string without copying. The data must not change.
func AsString(data []byte) string { return unsafe.String(unsafe.SliceData(data), len(data)) }

// AsBytes views text as bytes without copying. They must not be written to.
func AsBytes(text string) []byte { return unsafe.Slice(unsafe.StringData(text), len(text)) }

// NewDecoder returns a decoder that checks text as if prefix, which it has
// already read and counts in its offsets, came before. It leaves
// UTF-8 to CheckUTF8, since its own check would refuse lone surrogate escapes.
// Take values from the text by offset: the decoder may see a masked copy.
func NewDecoder(prefix, text string) *jsontext.Decoder {
	var input io.Reader = bytes.NewBuffer(AsBytes(text)) // read in place
	if prefix != "" || strings.Contains(text, "NaN") || strings.Contains(text, "Infinity") {
		input = io.MultiReader(strings.NewReader(prefix), &maskedReader{text: text})
	}
	decoder := jsontext.NewDecoder(input, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	for decoder.InputOffset() < int64(len(prefix)) {
		if _, err := decoder.ReadToken(); err != nil {
			panic("syntax: a prefix must be whole tokens: " + prefix)
		}
	}
	return decoder
}

// masks pairs each of Python's non-finite floats with an empty list of the same
// length. A list is valid exactly where the float is, and inside a string it is
// harmless, so masking need not know where strings are.
var masks = [...]struct{ word, mask string }{
	{"NaN", "[ ]"},
	{"Infinity", "[      ]"},
}

// CopyMasked copies text[at:] into dst with the non-finite floats masked, for
// the decoder, which cannot read them, and returns the number of bytes copied.
func CopyMasked(dst []byte, text string, at int) int {
	n := copy(dst, text[at:])
	for _, m := range masks {
		// A word may straddle either end of the copy.
		from, to := max(0, at-len(m.word)+1), min(len(text), at+n+len(m.word))
		for {
			found := strings.Index(text[from:to], m.word)
			if found < 0 {
				break
			}
			start, mask := from+found, m.mask
			from = start + len(m.word) - 1 // "NaNaN" overlaps, wherever the copy starts
			if m.word == "Infinity" && start > 0 && text[start-1] == '-' {
				start, mask = start-1, "[       ]"
			}
			if skip := max(0, at-start); start < at+n {
				copy(dst[start+skip-at:n], mask[skip:])
			}
		}
	}
	return n
}

type maskedReader struct {
	text string
	at   int
}

func (r *maskedReader) Read(p []byte) (int, error) {
	if r.at == len(r.text) {
		return 0, io.EOF
	}
	n := CopyMasked(p, r.text, r.at)
	r.at += n
	return n, nil
}

// OffsetIn returns where part starts in whole, if it is a slice of it.
func OffsetIn(whole, part string) (offset int, ok bool) {
	distance := uintptr(unsafe.Pointer(unsafe.StringData(part))) - uintptr(unsafe.Pointer(unsafe.StringData(whole)))
	return int(distance), distance < uintptr(len(whole))
}
