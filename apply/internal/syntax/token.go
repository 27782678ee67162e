package syntax

import (
	"iter"
	"strings"
)

// The functions in this file check nothing. Their answers are right for text
// that has passed the check, and on any other text they do not panic.

// IsSpace reports whether c is JSON white space.
func IsSpace(c byte) bool { return c == ' ' || c == '\n' || c == '\t' || c == '\r' }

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
func TrimSpaceRight(text string) string { return strings.TrimRight(text, " \n\t\r") }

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
		for end = at; end < len(text) && !IsSpace(text[end]) && !isPunctuation(text[end]); {
			end++
		}
	}
	return text[at:end], end
}

func isPunctuation(c byte) bool {
	return c == ',' || c == ':' || c == '{' || c == '}' || c == '[' || c == ']'
}

// Tokens yields the offset and text of each token.
func Tokens(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		for token, end := Token(text, 0); token != "" && yield(end-len(token), token); {
			token, end = Token(text, end)
		}
	}
}

// SameTokens reports whether two texts differ in white space at most.
func SameTokens(a, b string) bool {
	token, at := "", 0
	for _, want := range Tokens(a) {
		if token, at = Token(b, at); token != want {
			return false
		}
	}
	return SkipSpace(b, at) == len(b)
}

// DeeperThan reports whether text nests more than limit containers.
func DeeperThan(text string, limit int) bool { return len(text) > 2*limit && Height(text) > limit }

// Height returns how many containers text nests.
func Height(text string) (height int) {
	for at, depth := 0, 0; at < len(text); at++ {
		switch text[at] {
		case '"':
			at = StringEnd(text, at) - 1
		case '{', '[':
			depth++
			height = max(height, depth)
		case '}', ']':
			depth--
		}
	}
	return height
}
