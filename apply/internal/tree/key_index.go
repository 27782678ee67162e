package tree

import (
	"hash/maphash"
	"math/bits"
)

// Random, so that no input can be made to collide.
var hashSeed = maphash.MakeSeed()

// keyIndex finds an object's members by key, by open addressing. It takes a
// third of the memory of a built-in map, and a key that is not there is ruled
// out by the marks alone.
type keyIndex struct {
	marks []uint32 // the hash of each slot's key, or 0; the length is a power of two
	nodes []*Node
	count int
	// earlier has the members that are shadowed by a later one of the same key.
	earlier map[string][]*Node
}

func markOf(key string) uint32 { return uint32(maphash.String(hashSeed, key)) | 1<<31 }

// find returns the slot of key, or the empty one where it would go.
func (x *keyIndex) find(key string, mark uint32) int {
	mask := len(x.marks) - 1
	at := int(mark) & mask
	for x.marks[at] != 0 && (x.marks[at] != mark || !x.nodes[at].hasKey(key)) {
		at = (at + 1) & mask
	}
	return at
}

func (x *keyIndex) get(key string) *Node {
	at := x.find(key, markOf(key))
	if x.marks[at] == 0 {
		return nil
	}
	return x.nodes[at]
}

// reserve makes room for count keys.
func (x *keyIndex) reserve(count int) {
	if count < len(x.marks)-len(x.marks)/5 {
		return
	}
	marks, nodes := x.marks, x.nodes
	size := 1 << bits.Len(uint(count+count/4+2))
	x.marks, x.nodes = make([]uint32, size), make([]*Node, size)
	clear(x.marks) // a fresh page that is first read, and then written, faults twice
	for i, mark := range marks {
		if mark == 0 {
			continue
		}
		at := int(mark) & (size - 1)
		for x.marks[at] != 0 {
			at = (at + 1) & (size - 1)
		}
		x.marks[at], x.nodes[at] = mark, nodes[i]
	}
}

// put adds n, and returns the member of the same key that it displaces, if any.
func (x *keyIndex) put(key string, n *Node) (displaced *Node) {
	x.reserve(x.count + 1)
	mark := markOf(key)
	at := x.find(key, mark)
	if x.marks[at] == 0 {
		x.count++
	} else {
		displaced = x.nodes[at]
	}
	x.marks[at], x.nodes[at] = mark, n
	return displaced
}

// remove takes out a key that is there, and closes the hole in its run of slots.
func (x *keyIndex) remove(key string) {
	mask := len(x.marks) - 1
	hole := x.find(key, markOf(key))
	for at := (hole + 1) & mask; x.marks[at] != 0; at = (at + 1) & mask {
		fromHome := (at - int(x.marks[at])) & mask
		if fromHome >= (at-hole)&mask {
			x.marks[hole], x.nodes[hole] = x.marks[at], x.nodes[at]
			hole = at
		}
	}
	x.marks[hole], x.nodes[hole] = 0, nil
	x.count--
}
