package syntax

import (
	"iter"
	"strings"
)

// The functions in this file check nothing. Their answers are right for text
// that has passed the check, and on any other text they do not panic.

// IsSpace reports whether c is JSON white space.
func IsSpace(c byte) bool { return c <= ' ' && (c == ' ' || c == '\n' || c == '\t' || c == '\r') }

// SkipSpace returns the offset of the first byte from at that is not white space.
func SkipSpace(text string, at int) int {
	for at < len(text) && IsSpace(text[at]) {
		at++
	}
	return at
}

// SkipSeparator returns the offset past the white space at at, and past one
// comma or colon in it.
func SkipSeparator(text string, at int) int {
	at = SkipSpace(text, at)
	if at < len(text) && (text[at] == ',' || text[at] == ':') {
		return SkipSpace(text, at+1)
	}
	return at
}

// TrimSpaceRight returns text without the white space at its end.
func TrimSpaceRight(text string) string {
	for text != "" && IsSpace(text[len(text)-1]) {
		text = text[:len(text)-1]
	}
	return text
}

// StringEnd returns the offset just past the string that starts at at.
func StringEnd(text string, at int) int {
	for {
		next := strings.IndexByte(text[at+1:], '"')
		if next < 0 {
			return len(text)
		}
		at += 1 + next
		escapes := 0
		for text[at-1-escapes] == '\\' {
			escapes++
		}
		if escapes%2 == 0 {
			return at + 1
		}
	}
}

// Token returns the first token from at and the offset past it. Commas and
// colons are tokens. At the end of the text the token is empty.
func Token(text string, at int) (token string, end int) {
	at = SkipSpace(text, at)
	switch {
	case at == len(text):
		return "", at
	case text[at] == '"':
		end = StringEnd(text, at)
	case isPunctuation(text[at]):
		end = at + 1
	default:
		end = wordEnd(text, at)
	}
	return text[at:end], end
}

// wordEnd returns the offset past a number, true, false or null.
func wordEnd(text string, at int) int {
	for at < len(text) && !endsWord[text[at]] {
		at++
	}
	return at
}

var endsWord = [256]bool{
	' ': true, '\n': true, '\t': true, '\r': true,
	',': true, ':': true, '{': true, '}': true, '[': true, ']': true,
}

func isPunctuation(c byte) bool {
	return c == ',' || c == ':' || c == '{' || c == '}' || c == '[' || c == ']'
}

// Tokens yields the offset and text of each token.
func Tokens(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		token, end := Token(text, 0)
		for token != "" && yield(end-len(token), token) {
			token, end = Token(text, end)
		}
	}
}

// SameTokens reports whether two texts differ in white space at most.
func SameTokens(a, b string) bool {
	at := 0
	for _, want := range Tokens(a) {
		token, end := Token(b, at)
		if token != want {
			return false
		}
		at = end
	}
	return SkipSpace(b, at) == len(b)
}

// IsKey reports whether the string that ends at end is a key.
func IsKey(text string, end int) bool {
	return strings.HasPrefix(text[SkipSpace(text, end):], ":")
}

// HasSpace reports whether there is any white space in text, in strings or not.
func HasSpace(text string) bool {
	// On a long text this is many times faster than strings.ContainsAny.
	for _, space := range []byte{' ', '\n', '\t', '\r'} {
		if strings.IndexByte(text, space) >= 0 {
			return true
		}
	}
	return false
}

// KeyEnd is StringEnd for a checked string that is probably short.
func KeyEnd(text string, at int) (end int, hasEscapes bool) {
	for at++; text[at] != '"'; at++ {
		if text[at] == '\\' {
			hasEscapes = true
			at++
		}
	}
	return at + 1, hasEscapes
}
