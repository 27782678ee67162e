package tree

import (
	"slices"

	"github.com/stateup/stateup/apply/internal/syntax"
)

// container is the inside of a list or object: a sequence of blocks, none
// empty, so that no edit costs the whole length.
type container struct {
	node    *Node // nil once the value was replaced
	tree    *Tree
	derived *derived
	keys    *keyIndex

	isObject       bool
	edited         bool
	distinct       bool // repeated keys have been looked for, and are marked as shadowed
	commentsLifted bool
	visits         uint8 // how often Visit has gone through it, up to a point

	count                      int32 // invisible members too
	shadowedCount, hiddenCount int32
	firstEnd                   uint32 // the offset in text past the first member
	searchCost                 int32  // what searches without an index have taken, in nanoseconds
	blocks                     []*block
	lastMember                 *Node // that was found by a search
	tally                      *tally

	text     string // as it was read: out of date once edited
	comments *comments

	// Most containers have one block, which is kept here.
	first     block
	firstOnly [1]*block
}

// open returns the members of a list or object.
func (n *Node) open() *container {
	if c := n.opened(); c != nil {
		return c
	}
	text, _ := n.currentText()
	t := n.block.owner.tree
	var c *container
	if isLarge(text) {
		// It was skimmed, or came from elsewhere. Not skimming now means that no
		// byte is scanned a third time.
		s := scanner{tree: t, text: text, decoder: syntax.NewDecoder("", text)}
		c, _ = s.container() // the text was checked
	}
	if c == nil {
		c = t.openSmall(text)
	}
	n.adopt(c)
	return c
}

func isLarge(text string) bool { return len(text) > 2*blockSize }

func (t *Tree) openSmall(text string) *container {
	c := t.memory.newContainer()
	c.tree = t
	c.isObject = text[0] == '{'
	c.blocks = c.firstOnly[:0]
	members := syntax.TrimSpaceRight(text[1 : len(text)-1])
	if members == "" {
		return c
	}
	b := c.addBlock()
	b.text = syntax.AsBytes(members)
	if c.isObject { // some key is about to be looked for
		first := b.load()[0]
		c.firstEnd = uint32(len("{") + len(first.head()) + first.Value().Size())
	} else {
		w := b.walk()
		c.firstEnd = uint32(len("[") + w.skip(1))
		b.count = int32(1 + w.count())
	}
	c.count = b.count
	return c
}

// addBlock adds an empty block at the end, which the caller must fill.
func (c *container) addBlock() *block {
	b := &c.first
	if b.owner != nil {
		b = new(block)
	}
	b.owner = c
	c.setBlocks(append(c.blocks, b))
	return b
}

func (c *container) newBlock(nodes []*Node) *block {
	b := &block{owner: c, nodes: nodes, count: int32(len(nodes))}
	for _, n := range nodes {
		n.block = b
	}
	return b
}

func (c *container) size() int { return int(c.count) }

// beginReshaping must be called before members come, go or move.
func (c *container) beginReshaping() {
	if c.tree.hasComments && !c.commentsLifted {
		c.liftComments()
	}
}

// reshaped records that members came, went or moved.
func (c *container) reshaped() {
	c.edited = true
	if c.derived != nil {
		c.derived.flatText = ""
	}
	c.node.touch()
}

// loadAll returns every member, invisible ones too, in a slice of the caller's own.
func (c *container) loadAll() []*Node {
	nodes := make([]*Node, 0, c.count)
	for _, b := range c.blocks {
		nodes = append(nodes, b.load()...)
	}
	return nodes
}

// insert makes n member i.
func (c *container) insert(i int, n *Node) {
	if c.tree.hasComments {
		c.beginReshaping()
		c.makeRoomForComments(n)
	}
	if c.needsBlockToInsert(i) {
		c.addBlock()
	}
	place, offset := c.locate(i)
	b := c.blocks[place]
	if offset == b.size() {
		b.nodes = append(b.load(), n)
	} else {
		b.nodes = slices.Insert(b.load(), offset, n)
	}
	n.block = b
	c.resize(b, 1)
	if b.count > maxBlockNodes {
		half := b.count / 2
		c.setBlocks(slices.Insert(c.blocks, place+1, c.newBlock(slices.Clone(b.nodes[half:]))))
		b.nodes, b.count = b.nodes[:half], half
	}
	if c.derived != nil {
		c.derived.memberChanged(n)
	}
	c.reshaped()
}

// needsBlockToInsert reports whether i is past a last block that is full or is text.
// Under a tally it never is, for a block of one could come and go at every update.
func (c *container) needsBlockToInsert(i int) bool {
	if len(c.blocks) == 0 {
		return true
	}
	last := c.blocks[len(c.blocks)-1]
	return i == c.size() && c.tally == nil && (last.count >= maxBlockNodes || !last.loaded())
}

// unlink takes the member n out of its block.
func (c *container) unlink(n *Node) {
	b := n.block
	b.nodes = without(b.nodes, n)
	c.resize(b, -1)
	if b.count == 0 {
		c.setBlocks(without(c.blocks, b))
	}
	n.block = &c.tree.outside.first
	n.revision++
	c.reshaped()
}

// remove is unlink for a member that is leaving for good.
func (c *container) remove(n *Node) {
	c.beginReshaping()
	if c.comments != nil {
		c.leaveCommentsAbove(n)
	}
	if n.has(shadowed) {
		c.shadowedCount--
	}
	if n.has(hidden) {
		c.hiddenCount--
	}
	n.flags &^= invisible
	c.unlink(n)
}

// without removes item from items, in constant time at either end.
func without[T comparable](items []T, item T) []T {
	last := len(items) - 1
	switch item {
	case items[last]:
		return items[:last]
	case items[0]:
		return items[1:]
	}
	at := slices.Index(items, item)
	return slices.Delete(items, at, at+1)
}
