package tree

import (
	"slices"
	"strings"
)

// smallObject is the size up to which searching beats an index.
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
	if c.keys == nil && c.worthIndexing(smallObject) {
		c.indexKeys()
	}
	if c.keys != nil {
		return c.keys[key]
	}
	for _, b := range slices.Backward(c.blocks) {
		nodes := b.search(
			func(text string) bool { return mayHoldString(text, key+`"`) },
			func(member *Node) bool { return member.key == key })
		for _, member := range slices.Backward(nodes) {
			if member.key == key {
				return member
			}
		}
	}
	return nil
}

func (c *container) indexKeys() {
	members := c.all()
	c.keys = make(map[string]*Node, len(members))
	for _, member := range members {
		c.keys[member.key] = member
	}
	if len(c.keys) == len(members) {
		return
	}
	c.shadowed = map[string][]*Node{}
	for _, member := range members {
		if c.keys[member.key] != member {
			c.shadowed[member.key] = append(c.shadowed[member.key], member)
		}
	}
}

// Members returns a list's elements or an object's members, each key once, in
// a slice of the caller's own.
func (n *Node) Members() []*Node {
	c := n.open()
	if c.isObject && c.keys == nil && c.count > smallObject {
		c.indexKeys()
	}
	if !c.isObject || len(c.keys) == c.count && c.hidden == nil {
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
	case c.keys == nil:
		return len(n.Members())
	case c.hidden != nil:
		return len(c.keys) - 1
	}
	return len(c.keys)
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
	if c.keys != nil {
		c.keys[key] = value
	}
}

// Remove takes n out of its container, along with any earlier member of its key.
func (n *Node) Remove() {
	c := n.block.owner
	if c.hidden == n {
		c.hidden = nil
	}
	if c.isObject {
		c.removeShadowed(n)
		delete(c.keys, n.key)
	}
	c.remove(n)
}

// removeShadowed removes the members that would come to light without n.
func (c *container) removeShadowed(n *Node) {
	earlier := c.shadowed[n.key]
	delete(c.shadowed, n.key)
	if c.keys == nil {
		for _, b := range c.blocks {
			for _, member := range b.search(
				func(text string) bool { return mayHoldString(text, n.key+`"`) },
				func(member *Node) bool { return member.key == n.key }) {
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
	c.removeShadowed(n)
	if c.keys != nil {
		delete(c.keys, n.key)
		c.keys[key] = n
	}
	colon := n.head[strings.LastIndexByte(n.head, '"')+1:]
	n.key, n.head = key, gapOf(n.head)+quoted+colon
	n.touch()
}

// Hide makes the member n invisible to everything but Document.Render.
func (n *Node) Hide() {
	n.block.owner.removeShadowed(n)
	n.block.owner.hidden = n
}
