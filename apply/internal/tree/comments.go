package tree

import (
	"cmp"
	"strings"

	"github.com/stateup/stateup/apply/internal/syntax"
)

// While only values change, comments are untouched bytes like any others. Before
// members come, go or move in a container that has comments of its own, each
// gap is divided between its two sides, so that comments follow their members.

// comments is what a container's gaps held that belongs to no member.
type comments struct {
	opening       gap // the rest of the opening bracket's line
	firstSpace    gap // what followed that, up to the first member or its comments
	first         *Node
	closing       remarks // its lead is what stands before the closing bracket
	trailingComma bool
}

// remarks are the parts of the gaps around a member that belong to it. The gap
// between two members was the trail of one and then the lead of the other.
type remarks struct {
	inherited *commentLines // the lines above members that stood before it, and were removed
	lead      gap           // the lines above it, and the start of its own
	colon     gap
	trail     gap // the rest of its last line
}

// commentLines is a rope, so that removing many members in a row stays linear.
type commentLines struct {
	before *commentLines
	text   gap
	after  *commentLines
}

func (l *commentLines) writeTo(text *strings.Builder) {
	for ; l != nil; l = l.after {
		l.before.writeTo(text)
		text.WriteString(string(l.text))
	}
}

// remarksOf returns a member's remarks. Most have only what their heads say.
func (t *Tree) remarksOf(n *Node) remarks {
	if r, ok := t.remarks[n]; ok {
		return r
	}
	head := n.head()
	lead := gapAt(head)
	return remarks{lead: lead, colon: gap(head[len(lead)+len(quotedKey(head)):])}
}

// holdsComments reports whether n's value was read with comments inside it.
func (n *Node) holdsComments() bool {
	text, _ := n.currentText()
	if c := n.opened(); c != nil {
		text = c.text
	}
	keepsItsText := !n.has(foreign) || n.has(commented)
	return keepsItsText && n.block.owner.tree.withComments(gap(text)) != gap(text)
}

// hasOwnComments reports whether any of c's gaps has a comment or a trailing comma.
func (c *container) hasOwnComments() bool {
	differs := func(text string) bool { return c.tree.withComments(gap(text)) != gap(text) }
	if differs(string(c.closingGap())) {
		return true
	}
	for _, b := range c.blocks {
		if text := syntax.AsString(b.text); differs(text) {
			b.load()
		}
		for _, member := range b.nodes {
			if differs(member.head()) {
				return true
			}
		}
	}
	return false
}

// liftComments divides c's gaps, if it has comments of its own.
func (c *container) liftComments() {
	c.commentsLifted = true
	if c.node.holdsComments() && c.hasOwnComments() {
		c.divideGaps()
	}
}

// makeRoomForComments prepares c for a member that may have been moved with a comment on its line.
func (c *container) makeRoomForComments(n *Node) {
	if c.comments == nil && c.tree.remarks[n].trail != "" && c.keepsItsLayout() {
		c.divideGaps()
		c.comments.firstSpace = c.openingGap() // its first member may have gone already
	}
}

func (c *container) divideGaps() {
	t := c.tree
	if t.remarks == nil {
		t.remarks = map[*Node]remarks{}
	}
	c.comments = new(comments)
	var previous *Node
	// divide gives the start of a gap to what came before it, and returns the rest.
	divide := func(g gap, isLast bool) gap {
		trail, lead := divideGap(t.withComments(g), previous == nil || isLast)
		if previous == nil {
			c.comments.opening, c.comments.firstSpace = trail, lead.leadingSpace()
		} else if trail != "" {
			r := t.remarksOf(previous)
			r.trail = trail
			t.remarks[previous] = r
		}
		return lead
	}
	for _, member := range c.loadAll() {
		plain := t.remarksOf(member)
		r := remarks{lead: divide(plain.lead, false), colon: t.withComments(plain.colon)}
		if r != plain {
			t.remarks[member] = r
		}
		c.comments.first = cmp.Or(c.comments.first, member)
		previous = member
	}
	c.comments.trailingComma = t.withComments(c.closingGap()).hasComma()
	c.comments.closing.lead = divide(c.closingGap(), true)
}

// divideGap cuts a gap at its first line end or, on one line, after its comma.
// Beside a bracket, all the comments of one line go with what is before them.
func divideGap(g gap, besideBracket bool) (trail, lead gap) {
	if !g.hasComments() {
		return "", g
	}
	if trail, lead = g.cutLine(); lead != "" {
		return trail, lead
	}
	at := g.index(",") + 1
	if besideBracket {
		at = len(g.trimRight())
	}
	return g[:at], g[at:]
}

// leaveCommentsAbove hands the lines above a member that is being removed to
// what follows it. The comments on its own line stay with the member.
func (c *container) leaveCommentsAbove(n *Node) {
	t := c.tree
	r := t.remarksOf(n)
	above, _ := r.lead.withoutComma().cutLastLine()
	if r.trail.hasComments() {
		t.remarks[n] = remarks{trail: r.trail.withoutComma()} // in case it is being moved
	} else {
		delete(t.remarks, n)
	}
	if !above.hasComments() {
		above = ""
	}
	if above == "" && r.inherited == nil {
		return
	}
	next := c.indexOf(n) + 1
	if next == c.size() {
		c.comments.closing.inherited = &commentLines{r.inherited, above, c.comments.closing.inherited}
		return
	}
	heir := t.remarksOf(c.at(next))
	heir.inherited = &commentLines{r.inherited, above, heir.inherited}
	t.remarks[c.at(next)] = heir
}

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
