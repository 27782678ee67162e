package tree

import (
	"hash/maphash"
	"strings"

	"github.com/stateup/stateup/apply/internal/syntax"
)

// Get returns an object's member, or nil. Of repeated keys the last counts.
func (n *Node) Get(key string) *Node {
	c := n.open()
	var member *Node
	if c.keys != nil {
		member = c.keys.get(key)
	} else {
		member = c.searchKey(key)
	}
	if member == nil || member.has(hidden) {
		return nil
	}
	return member
}

// searchKey finds the last member of a key without an index.
func (c *container) searchKey(key string) *Node {
	// One call often checks a place, changes it and prints it.
	if last := c.lastMember; last != nil && last.block.owner == c && last.hasKey(key) {
		return last
	}
	if c.count > smallObject && c.worthIndexing(costToIndexKey) {
		c.indexKeys()
		return c.keys.get(key)
	}
	for place := len(c.blocks) - 1; place >= 0; place-- {
		members := c.blocks[place].nodesIfItMayHave(key)
		for i := len(members) - 1; i >= 0; i-- {
			if members[i].hasKey(key) {
				if len(c.blocks) > 1 {
					c.lastMember = members[i]
				}
				return members[i]
			}
		}
	}
	return nil
}

// nodesIfItMayHave returns b's nodes, but loads b only if it has the key.
func (b *block) nodesIfItMayHave(key string) []*Node {
	c := b.owner
	if b.loaded() {
		c.chargeSearch(costToCompareKey * b.size())
		return b.nodes
	}
	c.chargeSearch(1 + len(b.text)/bytesFilteredPerNanosecond)
	if !mayHoldString(syntax.AsString(b.text), key) {
		return nil
	}
	c.chargeSearch(costToWalkMember * b.size())
	w := b.walk()
	for w.next() {
		if w.key() == key {
			return b.load()
		}
	}
	return nil
}

func (c *container) indexKeys() {
	c.keys = new(keyIndex)
	c.keys.reserve(c.size())
	for _, b := range c.blocks {
		for _, member := range b.load() {
			key := member.Key()
			earlier := c.keys.put(key, member)
			if earlier == nil {
				continue
			}
			if c.keys.earlier == nil {
				c.keys.earlier = map[string][]*Node{}
			}
			c.keys.earlier[key] = append(c.keys.earlier[key], earlier)
			earlier.flags |= shadowed
			c.shadowedCount++
		}
	}
	c.distinct = true
	c.searchCost = 0
}

// markShadowed looks for repeated keys, once. It keeps nothing unless it finds some.
func (c *container) markShadowed() {
	if c.distinct || !c.isObject {
		return
	}
	c.distinct = true
	if c.mayRepeatKeys() {
		c.indexKeys()
	}
}

// mayRepeatKeys reports whether two keys have the same hash.
func (c *container) mayRepeatKeys() bool {
	size := c.size() + c.size()/2 + 1
	table := make([]uint64, size)
	hashes := make([]uint64, 0, 2*smallObject)
	for _, b := range c.blocks {
		// A block's hashes go in together, so that the cache misses overlap.
		hashes = hashes[:0]
		b.members(func(m member) bool {
			hashes = append(hashes, maphash.String(hashSeed, m.key())|1)
			return true
		})
		for _, hash := range hashes {
			at := int((hash >> 32) * uint64(size) >> 32)
			for table[at] != 0 {
				if table[at] == hash {
					return true
				}
				at++
				if at == size {
					at = 0
				}
			}
			table[at] = hash
		}
	}
	return false
}

// Add makes value, which is in no container, the last member of an object that
// lacks key. quoted is how to spell the key, or empty for the plainest way.
func (n *Node) Add(key, quoted string, value *Node) {
	c := n.open()
	if quoted == "" {
		quoted = syntax.Quote(key)
	}
	value.setHead(c.tree.memory.keepKey(quoted, c.size()), len(quoted) != len(key)+len(`""`))
	value.flags |= foreign
	at := c.size()
	if c.hiddenCount > 0 && c.at(at-1).has(hidden) {
		at-- // so that the order is the same however the changes are batched
	}
	c.insert(at, value)
	if c.keys != nil {
		c.keys.put(key, value)
	}
}

// Remove takes n out of its container, along with any earlier member of its key.
func (n *Node) Remove() {
	c := n.block.owner
	if c.isObject {
		c.forgetKey(n)
	}
	c.remove(n)
}

// PrepareToMove lets n keep the comments inside it when it is put somewhere else.
func (n *Node) PrepareToMove() {
	if n.Is(Container) && n.holdsComments() {
		n.flags |= commented
	}
}

// forgetKey makes n's key unknown, before n goes or gets another.
func (c *container) forgetKey(n *Node) {
	c.removeShadowed(n)
	if c.keys != nil {
		c.keys.remove(n.Key())
	}
}

// removeShadowed removes the members that would come to light without n.
func (c *container) removeShadowed(n *Node) {
	if c.distinct && c.shadowedCount == 0 {
		return
	}
	key := n.Key()
	var earlier []*Node
	if c.keys != nil {
		earlier = c.keys.earlier[key]
		delete(c.keys.earlier, key)
	} else {
		for _, b := range c.blocks {
			for _, member := range b.nodesIfItMayHave(key) {
				if member != n && member.hasKey(key) {
					earlier = append(earlier, member)
				}
			}
		}
	}
	for _, member := range earlier {
		c.remove(member)
	}
}

// Rename gives the member n, in place, a key that its object lacks. quoted is its spelling.
func (n *Node) Rename(quoted string) {
	c := n.block.owner
	c.beginReshaping()
	c.forgetKey(n)
	head := n.head()
	colon := head[strings.LastIndexByte(head, '"')+1:]
	n.setHead(string(gapAt(head))+quoted+colon, hasEscapes(quoted))
	if c.keys != nil {
		c.keys.put(n.Key(), n)
	}
	n.touch()
}

// Hide makes the member n invisible to everything but Tree.Render.
func (n *Node) Hide() {
	c := n.block.owner
	c.removeShadowed(n)
	n.flags |= hidden
	c.hiddenCount++
}

// Select returns the members of an object that wanted picks, and loads no
// others' blocks. It is quicker than Members, as it does not look for repeated
// keys: some of what it returns may be shadowed.
func (n *Node) Select(wanted func(key string, value Value) bool) []*Node {
	var selected []*Node
	for _, b := range n.open().blocks {
		var offsets []int
		offset := 0
		b.members(func(m member) bool {
			if wanted(m.key(), m.value) {
				offsets = append(offsets, offset)
			}
			offset++
			return true
		})
		for _, offset := range offsets {
			selected = append(selected, b.load()[offset])
		}
	}
	return selected
}

// IsEmpty reports whether a container has no members at all.
func (n *Node) IsEmpty() bool { return n.open().count == 0 }

// IsVisibleMember reports whether n is in an object, and is the last there of its key.
func (n *Node) IsVisibleMember() bool {
	if !n.Parent().Is(Object) {
		return false
	}
	n.block.owner.markShadowed()
	return !n.has(invisible)
}
