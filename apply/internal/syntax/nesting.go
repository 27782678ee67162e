package syntax

// Nesting follows the brackets and quotes of a value that arrives in parts. It
// checks nothing, and only tells when checking has become worth while.
type Nesting struct {
	// Ended is set once the outermost bracket or quote has been closed.
	Ended bool

	depth             int
	inString, escaped bool
}

// Feed takes the next part.
func (n *Nesting) Feed(part []byte) {
	for _, c := range part {
		switch {
		case n.escaped:
			n.escaped = false
		case n.inString && c != '"':
			n.escaped = c == '\\'
		case c == '"':
			n.inString = !n.inString
			n.Ended = n.Ended || !n.inString && n.depth == 0
		case c == '{' || c == '[':
			n.depth++
		case c == '}' || c == ']':
			n.depth--
			n.Ended = n.Ended || n.depth <= 0
		}
	}
}
