package tree

import (
	"cmp"
	"strings"

	"github.com/stateup/stateup/apply/internal/syntax"
)

// Style is a way to lay JSON out.
type Style struct {
	newline string // empty for one line
	indent  string // of the line on which the value starts
	unit    string // added for each level
	comma   string // between members on one line
	colon   string
	// What stands inside the brackets of a container on one line.
	objectPadding, listPadding string
}

// The styles that do not depend on a file.
var (
	Compact  = Style{comma: ",", colon: ":"}
	Indented = Style{newline: "\n", unit: "  ", comma: ", ", colon: ": "}
)

func (s Style) onOneLine() Style {
	s.newline = ""
	return s
}

// bareGapAt returns the gap that some of the tree's text starts with, less any comments.
func (t *Tree) bareGapAt(text string) gap { return t.withComments(gapAt(text)).bare() }

// style returns the style that the tree's text was written in.
func (t *Tree) style() Style {
	if t.ownStyle == (Style{}) {
		t.ownStyle = t.findStyle()
	}
	return t.ownStyle
}

func (t *Tree) findStyle() Style {
	value := t.text[t.start:t.end]
	if isEmptyContainer(value) {
		style := Indented
		style.newline = cmp.Or(gap(t.text).lineEnd(), style.newline)
		return style
	}
	var style Style
	style.colon, style.comma = t.firstSeparators()
	if kindOf(value)&Container != 0 {
		opening := t.bareGapAt(value[1:])
		style.newline = opening.lineEnd()
		style.indent = t.withComments(gap(t.text[:t.start])).indent()
		style.unit = strings.TrimPrefix(opening.indent(), style.indent)
	}
	space := ""
	if strings.HasSuffix(cmp.Or(style.colon, style.comma), " ") || style.colon == "" && style.newline != "" {
		space = " "
	}
	style.colon = cmp.Or(style.colon, ":"+space)
	style.comma = cmp.Or(style.comma, ","+space)
	style.objectPadding = t.padding('{')
	style.listPadding = t.padding('[')
	return style
}

// firstSeparators returns how a colon and a comma are written within a line, if
// the start of the text shows it.
func (t *Tree) firstSeparators() (colon, comma string) {
	const sampleTokens = 200
	previousEnd, tokens := t.start, 0
	for at, token := range syntax.Tokens(t.text) {
		if token == ":" || token == "," {
			switch g := t.bareGapAt(t.text[previousEnd:]); {
			case g.lineEnd() != "":
			case token == ":":
				colon = cmp.Or(colon, string(g))
			default:
				comma = cmp.Or(comma, string(g))
			}
		}
		previousEnd = at + len(token)
		tokens++
		if tokens == sampleTokens || colon != "" && comma != "" {
			break
		}
	}
	return colon, comma
}

// spacing is how the members of one container are set apart.
type spacing struct {
	opening   gap   // before the first member, less any comments
	separator gap   // between two, less any comments
	members   Style // for the values in it
}

// spacing learns from c's own text, and takes the rest from the style around it.
func (c *container) spacing(outer Style) spacing {
	t := c.tree
	s := spacing{members: outer}
	if isEmptyContainer(c.text) {
		s.opening = " "
		if outer.newline != "" {
			s.opening = gap(outer.newline + outer.indent + outer.unit)
		}
	} else {
		s.opening = t.bareGapAt(c.text[1:])
		if gapAt(c.text[c.firstEnd:]).hasComma() { // a trailing one is blanked
			s.separator = t.bareGapAt(c.text[c.firstEnd:])
		}
		s.learnFromFirstMember(c)
	}
	if s.separator == "" {
		s.separator = gap(outer.comma)
		if end := s.opening.lineEnd(); end != "" {
			s.separator = gap("," + end + s.opening.indent())
		}
	}
	s.members.newline = s.separator.lineEnd()
	if s.members.newline == "" {
		s.members.comma = string(s.separator)
		return s
	}
	s.members.indent = s.separator.indent()
	closing := t.withComments(c.closingGap()).bare()
	if unit, ok := strings.CutPrefix(s.members.indent, closing.indent()); ok && closing.lineEnd() != "" {
		s.members.unit = unit
	}
	return s
}

func (s *spacing) learnFromFirstMember(c *container) {
	padding := &s.members.listPadding
	if c.isObject {
		padding = &s.members.objectPadding
		keyEnd := syntax.StringEnd(c.text, syntax.SkipSpace(c.text, 1))
		if colon := c.tree.bareGapAt(c.text[keyEnd:]); colon.lineEnd() == "" {
			s.members.colon = string(colon)
		}
	}
	if s.opening.lineEnd() == "" {
		*padding = string(s.opening)
	}
}

// openingGap and closingGap are as they were read, with comments blanked.
func (c *container) openingGap() gap { return gapAt(c.text[1:]) }

func (c *container) closingGap() gap {
	body := c.text[1 : len(c.text)-1]
	return gap(body[len(syntax.TrimSpaceRight(body)):])
}

// keepsItsLayout reports whether rendering goes by c's own white space, if it does so for its parent.
func (c *container) keepsItsLayout() bool { return !c.node.has(foreign) && !isEmptyContainer(c.text) }

// spacingInPlace returns the spacing that rendering will use for c. Where that
// will lay c out anew, any will do.
func (c *container) spacingInPlace() spacing {
	var above []*container
	for outer := c; outer.node != nil; outer = outer.node.block.owner {
		if !outer.keepsItsLayout() {
			return spacing{separator: ",", members: Compact}
		}
		above = append(above, outer)
	}
	s := spacing{members: c.tree.style()}
	for i := len(above) - 1; i >= 0; i-- {
		s = above[i].spacing(s.members)
	}
	return s
}
