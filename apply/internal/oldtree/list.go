package oldtree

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

// Part picks what to look at in each element: the element, or one of its members.
type Part struct {
	ByKey bool
	Key   string
}

// Of returns that part of an element, or nil.
func (p Part) Of(element *Node) *Node {
	if p.ByKey {
		return element.Child(p.Key)
	}
	return element
}

// FindBy returns some element whose part equals value, or nil.
func (n *Node) FindBy(part Part, value *Node) *Node { return n.open().findValue(part, value, false) }

// Find returns some element that equals value, or nil.
func (n *Node) Find(value *Node) *Node { return n.FindBy(Part{}, value) }

// FindFirst returns the first element that equals value, or nil.
func (n *Node) FindFirst(value *Node) *Node { return n.open().findValue(Part{}, value, true) }

// RemoveAll removes every element that equals value, and reports whether there was one.
func (n *Node) RemoveAll(value *Node) bool {
	element := n.Find(value)
	found := element != nil
	for ; element != nil; element = n.Find(value) {
		element.Remove()
	}
	return found
}

func (c *container) findValue(part Part, value *Node, first bool) *Node {
	matches := func(element *Node) bool { return Equal(part.Of(element), value) }
	indexed := c.watch != nil && c.watch.part == part
	if indexed && c.watch.wasteful(c.count) || !indexed && c.worthIndexing(smallList) {
		c.startWatch(c.all())
		c.watch.part, c.spent, indexed = part, 0, true
	}
	if indexed {
		candidates := c.watch.lookup(value)
		inOrder := !first || !c.watch.unordered || len(candidates) < 2
		// Among very many equal elements, searching soon comes upon the first.
		if inOrder || len(candidates)*len(candidates) < c.count {
			return c.earliest(candidates, matches, inOrder)
		}
	}
	mayMatch := mayHoldValue(value)
	for _, b := range c.blocks {
		nodes := b.search(mayMatch, matches)
		if at := slices.IndexFunc(nodes, matches); at >= 0 {
			return nodes[at]
		}
	}
	return nil
}

func (c *container) earliest(candidates []entry, matches func(*Node) bool, inOrder bool) (found *Node) {
	for _, e := range candidates {
		if e.stale() || !matches(e.node) {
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
