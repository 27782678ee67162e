package syntax

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// The libraries decode every lone surrogate to U+FFFD, which would make
// distinct keys collide. Here one becomes the three bytes that UTF-8's pattern
// gives it, so decoded strings stay distinct and still order by code point.

// The letters that may follow a backslash, and what each stands for.
const (
	shortEscapes = "\"\\bfnrt/"
	shortEscaped = "\"\\\b\f\n\r\t/"
)

// Unquote decodes a checked JSON string. The result may alias quoted.
func Unquote(quoted string) string { return Unescape(quoted[1:len(quoted)-1], len(quoted)) }

// Unescape decodes what stands between a string's quotes. It may stop once it
// has limit bytes, so that the start of a long string costs little.
func Unescape(body string, limit int) string {
	start := body[:min(len(body), limit)]
	if strings.IndexByte(start, '\\') < 0 {
		return start
	}
	text := make([]byte, 0, len(start))
	for body != "" && len(text) < limit {
		plain, _, _ := strings.Cut(body[:min(len(body), limit-len(text))], `\`)
		text = append(text, plain...)
		body = body[len(plain):]
		if strings.HasPrefix(body, `\`) {
			text, body = decodeEscape(text, body)
		}
	}
	return AsString(text)
}

// decodeEscape decodes the escape that body starts with, and returns the rest.
func decodeEscape(text []byte, body string) (longer []byte, rest string) {
	if body[1] != 'u' {
		return append(text, shortEscaped[strings.IndexByte(shortEscapes, body[1])]), body[2:]
	}
	r := codeUnit(body)
	rest = body[len(`\u0000`):]
	if !utf16.IsSurrogate(r) {
		return utf8.AppendRune(text, r), rest
	}
	if strings.HasPrefix(rest, `\u`) {
		if pair := utf16.DecodeRune(r, codeUnit(rest)); pair != utf8.RuneError {
			return utf8.AppendRune(text, pair), rest[len(`\u0000`):]
		}
	}
	return append(text, 0xED, 0x80|byte(r>>6)&0x3F, 0x80|byte(r)&0x3F), rest
}

func codeUnit(escape string) rune {
	unit, _ := strconv.ParseUint(escape[2:6], 16, 16) // the check saw four hex digits
	return rune(unit)
}

// Quote is the inverse of Unquote. It escapes only what JSON requires.
func Quote(text string) string {
	quoted := append(make([]byte, 0, len(text)+2), '"')
	quoted = AppendEscaped(quoted, text)
	return AsString(append(quoted, '"'))
}

// AppendEscaped appends text as it stands between a string's quotes.
func AppendEscaped(quoted []byte, text string) []byte {
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == 0xED && i+2 < len(text) && text[i+1] >= 0xA0:
			quoted = fmt.Appendf(quoted, `\u%04x`, 0xD000|int(text[i+1]&0x3F)<<6|int(text[i+2]&0x3F))
			i += 2
		case c >= ' ' && c != '"' && c != '\\':
			quoted = append(quoted, c)
		case strings.IndexByte(shortEscaped, c) >= 0:
			quoted = append(quoted, '\\', shortEscapes[strings.IndexByte(shortEscaped, c)])
		default:
			quoted = fmt.Appendf(quoted, `\u%04x`, c)
		}
	}
	return quoted
}

// CodePoints returns the length of a decoded string, as Python counts it.
func CodePoints(text string) int {
	count := 0
	for i := range len(text) {
		if utf8.RuneStart(text[i]) {
			count++
		}
	}
	return count
}
