package tree

import (
	"slices"

	"github.com/stateup/stateup/apply/internal/number"
	"github.com/stateup/stateup/apply/internal/syntax"
)

// Len returns how many members a container has, each key counted once.
func (n *Node) Len() int {
	c := n.open()
	c.markShadowed()
	return int(c.count - c.shadowedCount - c.hiddenCount)
}

// At returns element i, counted from the end if negative, or nil.
func (n *Node) At(i int) *Node {
	c := n.open()
	if i < 0 {
		i += c.size()
	}
	if i < 0 || i >= c.size() {
		return nil
	}
	return c.at(i)
}

// Child returns the member or element that key names, or nil. n may be anything.
func (n *Node) Child(key string) *Node {
	switch {
	case n.Is(Object):
		return n.Get(key)
	case n.Is(List) && number.IsInteger(key):
		return n.At(number.Parse(key).Index())
	}
	return nil
}

// Insert makes value, which is in no container, element i of a list: from 0 to its Len.
func (n *Node) Insert(i int, value *Node) {
	value.setHead("", false)
	value.flags |= foreign
	n.open().insert(i, value)
}

// Append adds an element at the end of a list.
func (n *Node) Append(value Value) {
	c := n.open()
	text := value.JSON()
	if len(text) <= blockSize/8 && c.takesText() { // a long text is shared, and not copied
		c.appendText(text, 1)
		return
	}
	n.Insert(c.size(), c.tree.New(Value{text: text}))
}

// Extend adds each element of values at the end of a list.
func (n *Node) Extend(values Value) {
	if c := n.open(); values.text != "" && !isEmptyContainer(values.text) && c.takesText() {
		c.appendText(syntax.TrimSpaceRight(values.text[1:len(values.text)-1]), values.Len())
		return
	}
	for _, value := range values.Members {
		n.Append(value)
	}
}

// takesText reports whether new elements can be added without nodes. Whoever
// loaded the last block is likely to want them too.
func (c *container) takesText() bool {
	c.beginReshaping()
	return c.derived == nil && c.comments == nil && (c.count == 0 || !c.blocks[len(c.blocks)-1].loaded())
}

// appendText adds count elements, which have commas between them.
func (c *container) appendText(elements string, count int) {
	var last *block
	if c.count > 0 {
		last = c.blocks[len(c.blocks)-1]
	}
	if last == nil || !last.appended || len(last.text) >= blockSize {
		last = c.addBlock()
		last.appended = true
	}
	last.text = append(slices.Grow(last.text, 1+len(elements)), ',')
	last.text = append(last.text, elements...)
	c.resize(last, count)
	c.reshaped()
}

// Trim keeps the first keep elements, or the last -keep.
func (n *Node) Trim(keep int) {
	c := n.open()
	fromStart := keep < 0
	if fromStart {
		keep = -keep
	}
	for c.size() > keep {
		c.beginReshaping()
		b := c.blocks[len(c.blocks)-1]
		if fromStart {
			b = c.blocks[0]
		}
		excess := min(c.size()-keep, b.size())
		// Text is walked from its start, which a long list that is trimmed again and again cannot afford.
		mustLoad := !fromStart && excess < b.size() && len(c.blocks) > 1
		switch {
		case !b.loaded() && !mustLoad:
			c.cutText(b, excess, fromStart)
		case fromStart:
			c.remove(b.nodes[0])
		default:
			c.remove(b.load()[b.count-1])
		}
	}
}

// cutText drops count members from one end of a block that is text.
func (c *container) cutText(b *block, count int, fromStart bool) {
	w := b.walk()
	switch {
	case count == b.size():
		c.setBlocks(without(c.blocks, b))
	case fromStart:
		b.text = b.text[w.skip(count):]
	default:
		b.text = slices.Clip(b.text[:w.skip(b.size()-count)])
	}
	c.resize(b, -count)
	c.reshaped()
}

// Index returns where the element n stands in its list.
func (n *Node) Index() int { return n.block.owner.indexOf(n) }
