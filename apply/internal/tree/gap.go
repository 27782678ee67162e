package tree

import (
	"strings"

	"github.com/stateup/stateup/apply/internal/syntax"
)

// gap is the text between two tokens that carry meaning: white space, comments,
// and at most one comma or colon.
type gap string

// gapAt returns the gap that text starts with. Its comments must be blanked.
func gapAt(text string) gap { return gap(text[:syntax.SkipSeparator(text, 0)]) }

// withComments returns a gap of the tree's text as it was written.
func (t *Tree) withComments(g gap) gap {
	if at, ok := syntax.OffsetIn(t.text, string(g)); ok {
		return gap(t.original[at : at+len(g)])
	}
	return g
}

func (g gap) hasComments() bool { return strings.IndexByte(string(g), '/') >= 0 }

// index returns the offset of the first of chars that is outside a comment, or -1.
func (g gap) index(chars string) int {
	for at := 0; at < len(g); at++ {
		if g[at] == '/' {
			at = syntax.CommentEnd(string(g), at) - 1
		} else if strings.IndexByte(chars, g[at]) >= 0 {
			return at
		}
	}
	return -1
}

func (g gap) hasComma() bool { return g.index(",") >= 0 }

func (g gap) withoutComma() gap {
	if at := g.index(","); at >= 0 {
		return g[:at] + g[at+1:]
	}
	return g
}

// cutLine cuts g before its first line end. rest is empty if there is none.
func (g gap) cutLine() (line, rest gap) {
	if at := g.index("\r\n"); at >= 0 {
		return g[:at], g[at:]
	}
	return g, ""
}

// cutLastLine cuts g before its last line end. before is empty if there is none.
func (g gap) cutLastLine() (before, line gap) {
	start := 0
	for at := 0; ; at++ {
		next := g[at:].index("\r\n")
		if next < 0 {
			return g[:start], g[start:]
		}
		at += next
		if g[at] == '\r' || at == 0 || g[at-1] != '\r' {
			start = at
		}
	}
}

// endsInLineComment reports whether whatever follows g must start a new line.
func (g gap) endsInLineComment() bool {
	for at := g.commentFrom(0); at >= 0; {
		end := syntax.CommentEnd(string(g), at)
		if end == len(g) {
			return g[at+1] == '/'
		}
		at = g.commentFrom(end)
	}
	return false
}

func (g gap) commentFrom(at int) int {
	if next := strings.IndexByte(string(g[at:]), '/'); next >= 0 {
		return at + next
	}
	return -1
}

// leadingSpace returns the white space that g starts with.
func (g gap) leadingSpace() gap { return g[:syntax.SkipSpace(string(g), 0)] }

func (g gap) trimLeft() gap { return g[len(g.leadingSpace()):] }

func (g gap) trimRight() gap { return gap(syntax.TrimSpaceRight(string(g))) }

// lineEnd returns the kind of line end in g, if it has one.
func (g gap) lineEnd() string {
	at := strings.IndexByte(string(g), '\n')
	switch {
	case at > 0 && g[at-1] == '\r':
		return "\r\n"
	case at >= 0:
		return "\n"
	case strings.IndexByte(string(g), '\r') >= 0:
		return "\r"
	}
	return ""
}

// indent returns the white space that starts g's last line.
func (g gap) indent() string {
	line := g[strings.LastIndexAny(string(g), "\r\n")+1:]
	return string(line.leadingSpace())
}

// bare returns the gap that would stand in g's place if there were no comments.
func (g gap) bare() gap {
	if !g.hasComments() {
		return g
	}
	var bare gap
	if at := g.index(",:"); at >= 0 {
		bare = g[at : at+1]
	}
	if _, rest := g.cutLine(); rest != "" {
		_, line := rest.cutLastLine()
		return bare + line.leadingSpace()
	}
	if strings.HasSuffix(string(g), " ") {
		bare += " "
	}
	return bare
}
