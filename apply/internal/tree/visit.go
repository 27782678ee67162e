package tree

import (
	"bytes"
	"math"
	"slices"
)

// maxFoldedSize keeps a block whose members have grown large as nodes, so that
// their text is not copied again at every level.
const maxFoldedSize = 256 << 10

// AskForIndex stands for an index that [Node.Index] gives, while the member is there.
const AskForIndex = math.MaxInt32

// Visit calls visit for each member that q picks, in order, until it returns
// false. index is where the member stood before the first call, or
// AskForIndex if it is the only one, and finding that out would be the main cost.
//
// visit may change or remove its own member, and no other. Once the tree has
// many nodes, Visit turns the blocks that it loaded back into text, so no node
// at or below a member may be kept past its call, unless it is pinned.
func (n *Node) Visit(q Query, visit func(member *Node, index int) bool) {
	c := n.open()
	c.markShadowed()
	if picked, ok := c.fewFromIndex(q); ok {
		c.visitNodes(picked, visit)
		return
	}
	if c.shadowedCount > 0 { // removing one member could remove others
		for i, member := range c.loadAll() {
			if member.block.owner == c && !member.has(invisible) && q.picks(member.Value()) && !visit(member, i) {
				return
			}
		}
		return
	}
	c.visitBlocks(q, visit)
}

func (c *container) visitNodes(nodes []*Node, visit func(member *Node, index int) bool) {
	if len(nodes) == 1 {
		visit(nodes[0], AskForIndex)
		return
	}
	type placed struct {
		member *Node
		index  int
	}
	members := make([]placed, 0, 4)
	for _, member := range nodes {
		members = append(members, placed{member, c.indexOf(member)})
	}
	for _, p := range members {
		if !visit(p.member, p.index) {
			return
		}
	}
}

func (c *container) visitBlocks(q Query, visit func(member *Node, index int) bool) {
	// A container that is visited again and again is worth more nodes.
	const growthPerVisit, mostVisits = 4, 2 // in bits: up to eight million nodes
	allowed := keptNodes << (growthPerVisit * c.visits)
	c.visits = min(c.visits+1, mostVisits)

	start, cost := 0, 0
	var spaces *lazySpacing
	for place, more := 0, true; more && place < len(c.blocks); {
		b := c.blocks[place]
		size := b.size()
		first, blockCost := 0, 0
		if len(q) > 0 {
			first, blockCost = q.firstIn(b)
			cost += max(blockCost, costToCompareValue*size*min(1, first+1))
		}
		if first >= 0 {
			asText, revision := *b, c.tree.revision
			more = b.visit(q, first, start, visit)
			if !asText.loaded() && c.tree.memory.inUse > allowed && b.canFold() {
				if c.tree.revision == revision {
					b.setText(asText.text, asText.appended)
				} else if !c.tree.hasComments { // text made anew would have lost them
					spaces = b.fold(spaces)
				}
			}
		}
		start += size
		if b.count > 0 { // or else the next has taken its place
			place++
		}
	}
	if len(q) > 0 {
		c.chargeSearch(cost - indexLookupCost)
	}
}

// visit goes through b from offset. start is the index of b's first member.
func (b *block) visit(q Query, offset, start int, visit func(member *Node, index int) bool) (more bool) {
	if b.loaded() {
		b.warm()
	}
	b.load()
	for index := start + offset; offset < len(b.nodes); index++ {
		member := b.nodes[offset]
		if !member.has(invisible) && (len(q) == 0 || q.picks(member.Value())) && !visit(member, index) {
			return false
		}
		if member.block == b { // or else the next has taken its place
			offset++
		}
	}
	return true
}

// canFold reports whether nothing depends on b's nodes.
func (b *block) canFold() bool {
	c := b.owner
	return b.count > 0 && c.keys == nil && c.derived == nil && c.comments == nil && !b.hasPinned()
}

func (b *block) hasPinned() bool {
	return slices.ContainsFunc(b.nodes, func(n *Node) bool { return n.has(pinned) })
}

// fold turns b back into the text that rendering would make of it. spaces is
// the spacing of b's container, or nil; fold returns it for the next block.
func (b *block) fold(spaces *lazySpacing) *lazySpacing {
	if spaces == nil {
		spaces = &lazySpacing{container: b.owner, known: b.owner.spacingInPlace()}
	}
	t := b.owner.tree
	if t.memory.foldBuffer == nil {
		t.memory.foldBuffer = make([]byte, 0, 8*blockSize)
	}
	w := writer{output: output{limit: maxFoldedSize, buffer: t.memory.foldBuffer}, tree: t}
	w.keepMembers(b, spaces, false)
	if pieces, whole := w.finish(); whole {
		b.setText(slices.Clip(bytes.Join(pieces, nil)), false)
	}
	return spaces
}

// setText replaces b's nodes by text that has the same members.
func (b *block) setText(text []byte, appended bool) {
	b.owner.tree.memory.takeBack(b.nodes)
	b.owner.lastMember = nil
	b.nodes = nil
	b.text, b.appended = text, appended
}
