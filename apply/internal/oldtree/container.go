package oldtree

import (
	"math/bits"
	"slices"
)

// maxBlockNodes bounds the nodes moved by one insertion or removal.
const maxBlockNodes = 256

// Searching is costed in bytes looked at. A container gets an index once
// searching it has cost as much as building one would.
const (
	costPerNode  = 100
	costPerParse = 200
	costPerIndex = 500
)

// container is the inside of a list or object: a sequence of blocks, none
// empty, so that no edit costs the whole length.
type container struct {
	// What every change below it needs comes first, to share a cache line.
	node     *Node // nil once the value was replaced
	watch    *watch
	sorted   *sorted
	isObject bool
	edited   bool
	keys     keyIndex // of an object: the last member of each key

	hidden *Node
	blocks []*block
	count  int
	totals []int // a Fenwick tree of the blocks' counts, built on demand
	spent  int   // on searching

	shadowed  map[string][]*Node // with keys: the earlier members of repeated keys
	flat      flatCopy
	separator string // the text between the first two members, as read
}

func (c *container) worthIndexing(atLeast int) bool {
	return c.count > atLeast && c.spent > costPerIndex*c.count
}

// changed records that members came, went or moved.
func (c *container) changed() {
	c.edited = true
	c.node.touch()
}

// notice records that the member n is new or has changed.
func (c *container) notice(n *Node, appended bool) {
	if c.watch != nil {
		c.watch.notice(n, appended)
	}
	if c.sorted != nil {
		if c.sorted.displaced = append(c.sorted.displaced, n); len(c.sorted.displaced) > c.count/8+2 {
			c.sorted = nil // sorting anew is quicker
		}
	}
}

// all loads every member.
func (c *container) all() []*Node {
	nodes := make([]*Node, 0, c.count)
	for _, b := range c.blocks {
		nodes = append(nodes, b.load()...)
	}
	return nodes
}

// locate returns the place of the block that holds member i, and i within it.
func (c *container) locate(i int) (place, offset int) {
	last := len(c.blocks) - 1
	if i < c.blocks[0].count {
		return 0, i
	}
	if start := c.count - c.blocks[last].count; i >= start {
		return last, i - start
	}
	c.total()
	for step := 1 << bits.Len(uint(last)); step > 0; step /= 2 {
		if next := place + step; next < len(c.totals) && c.totals[next] <= i {
			place, i = next, i-c.totals[next]
		}
	}
	return place, i
}

// indexOf is the inverse of locate.
func (c *container) indexOf(n *Node) int {
	c.total()
	i := slices.Index(n.block.nodes, n)
	for node := n.block.place; node > 0; node -= node & -node {
		i += c.totals[node]
	}
	return i
}

func (c *container) total() {
	if c.totals != nil {
		return
	}
	c.totals = make([]int, len(c.blocks)+1)
	for place, b := range c.blocks {
		b.place = place
		node := place + 1
		if c.totals[node] += b.count; node+node&-node < len(c.totals) {
			c.totals[node+node&-node] += c.totals[node]
		}
	}
}

func (c *container) resize(b *block, by int) {
	b.count += by
	c.count += by
	for node := b.place + 1; node < len(c.totals); node += node & -node {
		c.totals[node] += by
	}
}

// insert makes n member i.
func (c *container) insert(i int, n *Node) {
	if len(c.blocks) == 0 {
		c.blocks, c.totals = append(c.blocks, &block{owner: c}), nil
	}
	place, offset := c.locate(i)
	b := c.blocks[place]
	b.nodes = slices.Insert(b.load(), offset, n)
	n.block = b
	c.resize(b, 1)
	if b.count > maxBlockNodes {
		half := b.count / 2
		c.blocks = slices.Insert(c.blocks, place+1, c.newBlock(slices.Clone(b.nodes[half:])))
		b.nodes, b.count, c.totals = b.nodes[:half], half, nil
	}
	c.notice(n, i == c.count-1)
	c.changed()
}

func (c *container) newBlock(nodes []*Node) *block {
	b := &block{owner: c, nodes: nodes, count: len(nodes)}
	for _, n := range nodes {
		n.block = b
	}
	return b
}

// remove takes the member n out.
func (c *container) remove(n *Node) {
	b := n.block
	if c.resize(b, -1); b.count == 0 {
		c.blocks, c.totals = without(c.blocks, b), nil
	}
	b.nodes = without(b.nodes, n)
	n.detach()
	c.changed()
}

func (n *Node) detach() {
	n.block, n.pending = nil, false
	n.revision++
}

// without removes item from items, in constant time at either end.
func without[T comparable](items []T, item T) []T {
	switch item {
	case items[0]:
		return items[1:]
	case items[len(items)-1]:
		return items[:len(items)-1]
	}
	at := slices.Index(items, item)
	return slices.Delete(items, at, at+1)
}
