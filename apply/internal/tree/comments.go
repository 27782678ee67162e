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
