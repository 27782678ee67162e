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

const shortEscapes, shortEscaped = "\"\\bfnrt/", "\"\\\b\f\n\r\t/"

// Unquote decodes a checked JSON string. The result may alias quoted.
func Unquote(quoted string) string {
	rest := quoted[1 : len(quoted)-1]
	at := strings.IndexByte(rest, '\\')
	if at < 0 {
		return rest
	}
	text := make([]byte, 0, len(rest))
	for ; at >= 0; at = strings.IndexByte(rest, '\\') {
		text, rest = append(text, rest[:at]...), rest[at:]
		if rest[1] != 'u' {
			text, rest = append(text, shortEscaped[strings.IndexByte(shortEscapes, rest[1])]), rest[2:]
			continue
		}
		r := codeUnit(rest)
		rest = rest[6:]
		if utf16.IsSurrogate(r) && strings.HasPrefix(rest, `\u`) {
			if pair := utf16.DecodeRune(r, codeUnit(rest)); pair != utf8.RuneError {
				r, rest = pair, rest[6:]
			}
		}
		if utf16.IsSurrogate(r) {
			text = append(text, 0xED, 0x80|byte(r>>6)&0x3F, 0x80|byte(r)&0x3F)
		} else {
			text = utf8.AppendRune(text, r)
		}
	}
	return AsString(append(text, rest...))
}

func codeUnit(escape string) rune {
	unit, _ := strconv.ParseUint(escape[2:6], 16, 16) // the check saw four hex digits
	return rune(unit)
}

// Quote is the inverse of Unquote. It escapes only what JSON requires.
func Quote(text string) string {
	quoted := append(make([]byte, 0, len(text)+2), '"')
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
	return AsString(append(quoted, '"'))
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
