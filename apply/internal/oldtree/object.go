package oldtree

import (
	"slices"
	"strings"
)

// smallObject is the size up to which finding each key once beats an index.
const smallObject = 8

// Get returns an object's member, or nil. Of repeated keys the last counts.
func (n *Node) Get(key string) *Node {
	c := n.open()
	if member := c.find(key); member != c.hidden {
		return member
	}
	return nil
}

func (c *container) find(key string) *Node {
	if !c.keys.built() && c.worthIndexing(0) {
		c.indexKeys()
	}
	if c.keys.built() {
		return c.keys.get(key)
	}
	for _, b := range slices.Backward(c.blocks) {
		for _, member := range slices.Backward(b.searchKey(key)) {
			if member.key == key {
				return member
			}
		}
	}
	return nil
}

func (b *block) searchKey(key string) []*Node {
	return b.search(mayHoldKey(key), func(member *Node) bool { return member.key == key })
}

// Expect indexes an object at once, if that pays for so many lookups.
func (n *Node) Expect(lookups int) {
	if c := n.open(); !c.keys.built() && lookups > smallObject && lookups > c.count/16 {
		c.indexKeys()
	}
}

func (c *container) indexKeys() {
	c.keys.reserve(c.count)
	members := c.all()
	for i, member := range members {
		if i%warmAtOnce == 0 {
			c.keys.warm(members[i:min(i+warmAtOnce, len(members))])
		}
		if earlier := c.keys.put(member); earlier != nil {
			if c.shadowed == nil {
				c.shadowed = map[string][]*Node{}
			}
			c.shadowed[member.key] = append(c.shadowed[member.key], earlier)
		}
	}
}

// Members returns a list's elements or an object's members, each key once, in
// a slice of the caller's own.
func (n *Node) Members() []*Node {
	c := n.open()
	if c.isObject && !c.keys.built() && c.count > smallObject {
		c.indexKeys()
	}
	if !c.isObject || c.keys.count == c.count && c.hidden == nil {
		return c.all()
	}
	return slices.DeleteFunc(c.all(), func(member *Node) bool { return n.Get(member.key) != member })
}

// Len returns the length of Members.
func (n *Node) Len() int {
	c := n.open()
	switch {
	case !c.isObject:
		return c.count
	case !c.keys.built():
		return len(n.Members())
	case c.hidden != nil:
		return c.keys.count - 1
	}
	return c.keys.count
}

// Add makes the detached node value the last member of an object that lacks
// key. quoted is how to spell the key, or empty for the plainest spelling.
func (n *Node) Add(key, quoted string, value *Node) {
	c := n.open()
	value.key, value.head, value.foreign = key, quoted, true
	at := c.count
	if c.hidden != nil && c.hidden == n.At(at-1) {
		at-- // so that the order is the same however updates are batched
	}
	c.insert(at, value)
	if c.keys.built() {
		c.keys.put(value)
	}
}

// Remove takes n out of its container, along with any earlier member of its key.
func (n *Node) Remove() {
	c := n.block.owner
	if c.hidden == n {
		c.hidden = nil
	}
	if c.isObject {
		c.forget(n)
	}
	c.remove(n)
}

// forget makes n's key unknown, before n goes or gets another.
func (c *container) forget(n *Node) {
	if c.removeShadowed(n); c.keys.built() {
		c.keys.remove(n.key)
	}
}

// removeShadowed removes the members that would come to light without n.
func (c *container) removeShadowed(n *Node) {
	earlier := c.shadowed[n.key]
	delete(c.shadowed, n.key)
	if !c.keys.built() {
		for _, b := range c.blocks {
			for _, member := range b.searchKey(n.key) {
				if member.key == n.key && member != n {
					earlier = append(earlier, member)
				}
			}
		}
	}
	for _, member := range earlier {
		c.remove(member)
	}
}

// Rename gives the member n, in place, a key that its object lacks.
func (n *Node) Rename(key, quoted string) {
	c := n.block.owner
	c.forget(n)
	colon := n.head[strings.LastIndexByte(n.head, '"')+1:]
	n.key, n.head = key, gapOf(n.head)+quoted+colon
	if c.keys.built() {
		c.keys.put(n)
	}
	n.touch()
}

// Hide makes the member n invisible to everything but Document.Render.
func (n *Node) Hide() {
	n.block.owner.removeShadowed(n)
	n.block.owner.hidden = n
}
