package tree

import (
	"math/bits"
	"slices"
)

// tally is a Fenwick tree of the sizes of a container's blocks. It turns an
// index into a block, and back, without walking the blocks before it. It is made
// when first needed, and dropped whenever a block comes or goes.
type tally struct{ sums []int32 }

func (c *container) currentTally() *tally {
	if c.tally != nil {
		return c.tally
	}
	sums := make([]int32, len(c.blocks))
	for place, b := range c.blocks {
		b.place = int32(place)
		sums[place] += b.count
		if parent := place | (place + 1); parent < len(sums) {
			sums[parent] += sums[place]
		}
	}
	c.tally = &tally{sums}
	return c.tally
}

// resize records that b gained members, or lost them.
func (c *container) resize(b *block, by int) {
	b.count += int32(by)
	c.count += int32(by)
	if c.tally == nil {
		return
	}
	for at := int(b.place); at < len(c.tally.sums); at |= at + 1 {
		c.tally.sums[at] += int32(by)
	}
}

func (c *container) setBlocks(blocks []*block) {
	c.blocks = blocks
	c.tally = nil
}

// locate returns the place of the block that holds member i, and i within it.
func (c *container) locate(i int) (place, offset int) {
	last := len(c.blocks) - 1
	if start := c.size() - c.blocks[last].size(); i >= start {
		return last, i - start
	}
	if i < c.blocks[0].size() {
		return 0, i
	}
	sums := c.currentTally().sums
	for step := 1 << bits.Len(uint(last)); step > 0; step /= 2 {
		if next := place + step; next <= last && int(sums[next-1]) <= i {
			i -= int(sums[next-1])
			place = next
		}
	}
	return place, i
}

func (c *container) at(i int) *Node {
	place, offset := c.locate(i)
	return c.blocks[place].load()[offset]
}

// indexOf is the inverse of at.
func (c *container) indexOf(n *Node) int {
	index := slices.Index(n.block.nodes, n)
	if n.block == c.blocks[len(c.blocks)-1] {
		return c.size() - n.block.size() + index
	}
	sums := c.currentTally().sums
	for end := int(n.block.place); end > 0; end &= end - 1 {
		index += int(sums[end-1])
	}
	return index
}
