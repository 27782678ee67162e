package tree

import (
	"bytes"
	"cmp"
	"strings"

	"github.com/stateup/stateup/apply/internal/syntax"
)

// fullLead returns the lead after the inherited lines. lineStart starts a line at its depth.
func (r remarks) fullLead(lineStart gap) gap {
	if r.inherited == nil {
		return r.lead
	}
	var lines strings.Builder
	r.inherited.writeTo(&lines)
	return gap(lines.String()) + onANewLine(r.lead.withoutComma(), lineStart)
}

func onANewLine(g, lineStart gap) gap {
	if g.leadingSpace().lineEnd() != "" {
		return g
	}
	return lineStart + g.trimLeft()
}

// joinGap makes the gap between two members from their parts.
func joinGap(trail, lead gap, wantsComma bool, lineStart gap) gap {
	switch {
	case !wantsComma:
		trail, lead = trail.withoutComma(), lead.withoutComma()
	case trail.hasComma():
		lead = lead.withoutComma()
	case strings.HasPrefix(string(lead), ",") || !lead.hasComma():
		trail, lead = ","+trail, lead.withoutComma()
	}
	if trail.endsInLineComment() {
		lead = onANewLine(lead, lineStart)
	}
	return trail + lead
}

// keepWithComments writes a container whose gaps have been divided.
func (w *writer) keepWithComments(c *container, outer *Style) {
	spaces := c.spacing(*outer)
	newline := cmp.Or(spaces.members.newline, gap(c.tree.text).lineEnd(), "\n")
	closingStart := gap(newline + outer.indent)
	memberStart := closingStart + gap(cmp.Or(outer.unit, Indented.unit))
	if spaces.members.newline != "" {
		memberStart = gap(newline + spaces.members.indent)
	}
	wasEmpty := isEmptyContainer(c.text)

	w.write(c.text[:1])
	trail := c.comments.opening
	for i, member := range c.loadAll() {
		r := c.tree.remarksOf(member)
		if member == c.comments.first || r.colon == "" && r.lead == "" { // it has no separator of its own
			r.lead = spaces.separator + r.lead.withoutComma().trimLeft()
		}
		lead := r.fullLead(memberStart)
		if i == 0 && wasEmpty {
			lead = spaces.opening + lead.withoutComma().trimLeft()
		} else if i == 0 {
			lead = c.comments.firstSpace + lead.withoutComma().trimLeft()
		}
		w.write(string(joinGap(trail, lead, i > 0, memberStart)))
		if c.isObject {
			w.write(quotedKey(member.head()))
			w.write(cmp.Or(string(r.colon), spaces.members.colon))
		}
		w.keep(member, &spaces.members)
		trail = r.trail
	}
	closing := c.comments.closing.fullLead(closingStart)
	if wasEmpty && c.count > 0 && spaces.members.newline != "" {
		closing = onANewLine(closing, closingStart)
	}
	closing = joinGap(trail, closing, c.comments.trailingComma && c.count > 0, closingStart)
	if c.count > 0 || closing.hasComments() {
		w.write(string(closing))
	}
	w.write(c.text[len(c.text)-1:])
}

// keepMoved writes a container that was moved with comments inside it, with its
// lines shifted to start at indent. No string has a line end in it.
func (w *writer) keepMoved(n *Node, style Style, indent string) {
	style.indent = n.open().closingGap().indent()
	moved := writer{output: output{limit: w.limit, source: w.source, original: w.original}, tree: w.tree, showHidden: true}
	moved.keepText(n, &style)
	pieces, _ := moved.finish() // if it was cut short, w is full too
	w.write(strings.ReplaceAll(syntax.AsString(bytes.Join(pieces, nil)), "\n"+style.indent, "\n"+indent))
}
