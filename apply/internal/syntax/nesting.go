package syntax

import "strings"

// Nesting follows brackets and quotes, through text that may come in parts.
// It checks nothing.
type Nesting struct {
	depth    int
	height   int // the greatest depth so far
	inString bool
	escaped  bool // the last part ended in a backslash
}

// Follow reads text until the outermost bracket or quote is closed. It returns
// how much it read, and whether that happened.
func (n *Nesting) Follow(text string) (length int, closed bool) {
	for at := 0; at < len(text); {
		if n.inString {
			at = n.followString(text, at)
			if !n.inString && n.depth == 0 {
				return at, true
			}
			continue
		}
		c := text[at]
		at++
		switch c {
		case '"':
			n.inString = true
		case '{', '[':
			n.depth++
			n.height = max(n.height, n.depth)
		case '}', ']':
			n.depth--
			if n.depth <= 0 {
				return at, true
			}
		}
	}
	return len(text), false
}

// followString returns the offset past the closing quote, or the end of text.
func (n *Nesting) followString(text string, at int) int {
	if n.escaped {
		at++
	}
	for ; at < len(text); at++ {
		switch text[at] {
		case '\\':
			at++
		case '"':
			n.inString = false
			n.escaped = false
			return at + 1
		}
	}
	n.escaped = at > len(text)
	return len(text)
}

// nestingAfter follows all of text, which may hold many values.
func nestingAfter(text string) Nesting {
	var nesting Nesting
	for text != "" {
		length, _ := nesting.Follow(text)
		text = text[length:]
	}
	return nesting
}

// Height returns how many containers text nests.
func Height(text string) int { return nestingAfter(text).height }

// DeeperThan reports whether text nests more than limit containers.
func DeeperThan(text string, limit int) bool { return len(text) > 2*limit && Height(text) > limit }

// ValueEnd returns the offset just past the checked value that starts at at.
func ValueEnd(text string, at int) int {
	switch text[at] {
	case '"':
		return StringEnd(text, at)
	case '{', '[':
		if length, isFlat := flatLength(text[at:]); isFlat {
			return at + length
		}
		var nesting Nesting
		length, _ := nesting.Follow(text[at:])
		return at + length
	}
	return wordEnd(text, at)
}

// flatLength measures the container that text starts with, if its first closing
// bracket is plainly its own. These searches take many bytes at a step, and
// Follow takes one.
func flatLength(text string) (length int, isFlat bool) {
	closer := byte(']')
	if text[0] == '{' {
		closer = '}'
	}
	end := strings.IndexByte(text, closer)
	if end < 0 {
		return 0, false
	}
	inside := text[1:end]
	if strings.IndexByte(inside, text[0]) >= 0 || strings.IndexByte(inside, '\\') >= 0 {
		return 0, false
	}
	return end + 1, strings.Count(inside, `"`)%2 == 0
}

// EndsInString reports whether text, which starts outside a string, ends inside one.
func EndsInString(text string) bool { return nestingAfter(text).inString }
