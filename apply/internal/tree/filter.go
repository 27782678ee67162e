package tree

import (
	"encoding/binary"
	"math/bits"
	"strings"

	"github.com/stateup/stateup/apply/internal/number"
	"github.com/stateup/stateup/apply/internal/syntax"
)

// The functions here take a quick look at a block's text, which rules out most
// blocks that lack some key or value. They never wrongly say no.

// mayHold reports whether text may have a value that is Equal to value.
func mayHold(text string, value Value) bool {
	switch value.Kind() {
	case String:
		return mayHoldString(text, value.Text())
	case Number:
		return mayHoldNumber(text, value)
	case List, Object:
		const enough = 4
		looked := 0
		for _, member := range value.Members {
			if !member.Is(Container) && !mayHold(text, member) {
				return false
			}
			looked++
			if looked == enough {
				break
			}
		}
	}
	return true
}

// mayHoldNumber can rule out an integer. Every way to write one has its digits,
// has an exponent, or rounds up to it.
func mayHoldNumber(text string, value Value) bool {
	if !number.IsInteger(value.text) {
		return true
	}
	digits := strings.TrimPrefix(value.text, "-")
	if contains(text, digits) || hasExponent(text, 'e') || hasExponent(text, 'E') {
		return true
	}
	const leavesSevenPlaces = 9 // digits, of a double's sixteen
	if len(digits) > leavesSevenPlaces {
		return strings.Contains(text, ".")
	}
	return strings.Contains(text, ".99999")
}

func hasExponent(text string, letter byte) bool {
	for {
		at := strings.IndexByte(text, letter)
		if at < 0 {
			return false
		}
		if at > 0 && '0' <= text[at-1] && text[at-1] <= '9' {
			return true
		}
		text = text[at+1:]
	}
}

func mayHoldString(text, s string) bool {
	if strings.IndexByte(text, '\\') < 0 {
		return contains(text, s+`"`)
	}
	// Python escapes all but ASCII. Unless text also escapes that, the plain
	// end of s must be there as it is.
	plain := len(s)
	for plain > 0 && isNeverEscaped(s[plain-1]) {
		plain--
	}
	return contains(text, s[plain:]+`"`) || escapesASCII(text)
}

func isNeverEscaped(c byte) bool { return ' ' <= c && c <= '~' && c != '"' && c != '\\' && c != '/' }

func escapesASCII(text string) bool {
	for {
		_, rest, found := strings.Cut(text, `\u00`)
		if !found {
			return false
		}
		if rest != "" && rest[0] < '8' {
			return true
		}
		text = rest
	}
}

// contains is strings.Contains for a list of ids that all start alike, where
// that stops at each of them. It compares eight places at a time, by the last
// three bytes of part.
func contains(text, part string) bool {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	tail := len(part) - 3
	if tail < 0 {
		return strings.Contains(text, part)
	}
	a, b, c := ones*uint64(part[tail]), ones*uint64(part[tail+1]), ones*uint64(part[tail+2])
	data := syntax.AsBytes(text)
	at := 0
	for ; at+tail+10 <= len(data); at += 8 {
		window := data[at+tail : at+tail+10]
		differs := (binary.LittleEndian.Uint64(window) ^ a) | (binary.LittleEndian.Uint64(window[1:]) ^ b) | (binary.LittleEndian.Uint64(window[2:]) ^ c)
		// The high bit of each byte that is zero is set, and perhaps of others.
		for zeros := (differs - ones) &^ differs & highs; zeros != 0; zeros &= zeros - 1 {
			if strings.HasPrefix(text[at+bits.TrailingZeros64(zeros)/8:], part) {
				return true
			}
		}
	}
	return strings.Contains(text[at:], part)
}
