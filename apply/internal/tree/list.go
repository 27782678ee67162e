package tree

import (
	"slices"

	"github.com/stateup/stateup/apply/internal/number"
)

// smallList is the length up to which searching beats an index.
const smallList = 32

// At returns element i, counted from the end if negative, or nil.
func (n *Node) At(i int) *Node {
	c := n.open()
	if i < 0 {
		i += c.count
	}
	if i < 0 || i >= c.count {
		return nil
	}
	place, offset := c.locate(i)
	return c.blocks[place].load()[offset]
}

// Child returns the member or element that key names, or nil. n may be
// anything, or nil.
func (n *Node) Child(key string) *Node {
	switch {
	case n.Is(Object):
		return n.Get(key)
	case n.Is(List) && number.IsInteger(key):
		return n.At(number.Parse(key).Index())
	}
	return nil
}

// Insert makes the detached node value element i of a list, from 0 to its Len.
func (n *Node) Insert(i int, value *Node) {
	value.key, value.head, value.foreign = "", "", true
	n.open().insert(i, value)
}

// Append is Insert at the end.
func (n *Node) Append(value *Node) { n.Insert(n.Len(), value) }

// Trim keeps the first keep elements, or the last -keep. It does not load
// what it drops.
func (n *Node) Trim(keep int) {
	c := n.open()
	for excess := c.count - max(keep, -keep); excess > 0; excess = c.count - max(keep, -keep) {
		b, element := c.blocks[len(c.blocks)-1], -1
		if keep < 0 {
			b, element = c.blocks[0], 0
		}
		if b.loaded() || b.count > excess {
			c.remove(n.At(element))
			continue
		}
		c.blocks, c.totals, c.count = without(c.blocks, b), nil, c.count-b.count
		c.changed()
	}
}

// Find returns some element that equals value, or nil.
func (n *Node) Find(value *Node) *Node { return n.open().findValue(value, false) }

// FindFirst returns the first element that equals value, or nil.
func (n *Node) FindFirst(value *Node) *Node { return n.open().findValue(value, true) }

// RemoveAll removes every element that equals value, and reports whether there was one.
func (n *Node) RemoveAll(value *Node) bool {
	element := n.Find(value)
	found := element != nil
	for ; element != nil; element = n.Find(value) {
		element.Remove()
	}
	return found
}

func (c *container) findValue(value *Node, first bool) *Node {
	if c.watch == nil && c.worthIndexing(smallList) || c.watch != nil && c.watch.wasteful(c.count) {
		c.startWatch(c.all())
	}
	if c.watch != nil {
		candidates := c.watch.lookup(value)
		inOrder := !first || !c.watch.unordered || len(candidates) < 2
		// Among very many equal elements, searching soon comes upon the first.
		if inOrder || len(candidates)*len(candidates) < c.count {
			return c.earliest(candidates, value, inOrder)
		}
	}
	mayMatch := mayHoldValue(value)
	for _, b := range c.blocks {
		nodes := b.search(mayMatch, func(element *Node) bool { return Equal(element, value) })
		if at := slices.IndexFunc(nodes, func(element *Node) bool { return Equal(element, value) }); at >= 0 {
			return nodes[at]
		}
	}
	return nil
}

func (c *container) earliest(candidates []entry, value *Node, inOrder bool) (found *Node) {
	for _, e := range candidates {
		if e.stale() || !Equal(e.node, value) {
			continue
		}
		if inOrder {
			return e.node
		}
		if found == nil || c.indexOf(e.node) < c.indexOf(found) {
			found = e.node
		}
	}
	return found
}
