package oldtree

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
}

// The styles that do not depend on a file.
var (
	Compact  = Style{comma: ",", colon: ":"}
	Indented = Style{newline: "\n", unit: "  ", comma: ", ", colon: ": "}
)

// Style returns the style that d's text was written in.
func (d *Document) Style() Style {
	const sample = 200 // tokens
	value := d.text[len(d.before) : len(d.text)-len(d.after)]
	if isEmptyContainer(value) {
		style := Indented
		style.newline = cmp.Or(lineEnd(d.text), style.newline)
		return style
	}
	var style Style
	previousEnd, tokens := 0, 0
	for at, token := range syntax.Tokens(value) {
		if token == ":" || token == "," {
			if gap := gapOf(value[previousEnd:]); lineEnd(gap) == "" && token == ":" {
				style.colon = cmp.Or(style.colon, gap)
			} else if lineEnd(gap) == "" {
				style.comma = cmp.Or(style.comma, gap)
			}
		}
		previousEnd = at + len(token)
		if tokens++; tokens == sample || style.colon != "" && style.comma != "" {
			break
		}
	}
	if kindOf(value)&Container != 0 {
		opening := gapOf(value[1:])
		style.newline, style.indent = lineEnd(opening), indentOf(d.before)
		style.unit = strings.TrimPrefix(indentOf(opening), style.indent)
	}
	space := ""
	if strings.HasSuffix(cmp.Or(style.colon, style.comma), " ") || style.colon == "" && style.newline != "" {
		space = " "
	}
	style.colon, style.comma = cmp.Or(style.colon, ":"+space), cmp.Or(style.comma, ","+space)
	return style
}

// spacing is the white space of one container that has members in the file.
type spacing struct {
	opening, separator, closing string
	members                     Style // for the values in it
}

// spacingOf learns from n's own text, and takes the rest from the style around it.
func spacingOf(n *Node, outer Style) spacing {
	body := n.raw[1 : len(n.raw)-1]
	s := spacing{gapOf(body), n.inside.separator, body[len(syntax.TrimSpaceRight(body)):], outer}
	if n.kind == Object {
		if colon := gapOf(body[syntax.StringEnd(body, len(s.opening)):]); lineEnd(colon) == "" {
			s.members.colon = colon
		}
	}
	if s.separator == "" {
		if s.separator = outer.comma; lineEnd(s.opening) != "" {
			s.separator = "," + lineEnd(s.opening) + indentOf(s.opening)
		}
	}
	if s.members.newline = lineEnd(s.separator); s.members.newline == "" {
		s.members.comma = s.separator
		return s
	}
	s.members.indent = indentOf(s.separator)
	if unit, ok := strings.CutPrefix(s.members.indent, indentOf(s.closing)); ok && lineEnd(s.closing) != "" {
		s.members.unit = unit
	}
	return s
}

func isEmptyContainer(raw string) bool {
	return kindOf(raw)&Container != 0 && syntax.SkipSpace(raw, 1) == len(raw)-1
}

// lineEnd returns the kind of line end in gap, if it has one.
func lineEnd(gap string) string {
	for _, end := range [...]string{"\r\n", "\n", "\r"} {
		if strings.Contains(gap, end) {
			return end
		}
	}
	return ""
}

// indentOf returns the white space that starts gap's last line.
func indentOf(gap string) string {
	line := gap[strings.LastIndexAny(gap, "\r\n")+1:]
	return line[:syntax.SkipSpace(line, 0)]
}
