package oldtree

import (
	"encoding/binary"
	"hash/maphash"
	"math/bits"

	"github.com/stateup/stateup/apply/internal/syntax"
)

// keyIndex finds an object's members by key. A batch spends most of its time
// waiting for memory here, and a built-in map has six loads on the way to a
// node where this has one: short keys are in the slots themselves.
type keyIndex struct {
	slots []slot // open addressing; the length is a power of two
	count int
}

type slot struct {
	mark fingerprint
	node *Node
}

// fingerprint is a key of up to 15 bytes and its length, or a longer key's hash.
type fingerprint struct{ low, high uint64 }

const longKey = 1 << 63

func fingerprintOf(key string) fingerprint {
	// Two reads that may overlap cover every byte, and the length tells by how much.
	bytes, n := syntax.AsBytes(key), len(key)
	length := uint64(n) << 56
	switch {
	case n >= 16:
		return fingerprint{maphash.String(hashSeed, key), longKey}
	case n >= 8:
		return fingerprint{binary.LittleEndian.Uint64(bytes), binary.LittleEndian.Uint64(bytes[n-8:])>>8 | length}
	case n >= 4:
		return fingerprint{uint64(binary.LittleEndian.Uint32(bytes)), uint64(binary.LittleEndian.Uint32(bytes[n-4:])) | length}
	case n > 0:
		return fingerprint{uint64(key[0]) | uint64(key[n/2])<<8 | uint64(key[n-1])<<16, length}
	}
	return fingerprint{}
}

// Random, so that no input can be made to collide.
var mixLow, mixHigh = maphash.String(hashSeed, "low"), maphash.String(hashSeed, "high")

func (x *keyIndex) home(mark fingerprint) int {
	high, low := bits.Mul64(mark.low^mixLow, mark.high^mixHigh)
	high, low = bits.Mul64(high^mixLow, low^mixHigh)
	return int(high^low) & (len(x.slots) - 1)
}

// find returns the slot of key, or the empty one where it would go.
func (x *keyIndex) find(key string, mark fingerprint) int { return x.findFrom(x.home(mark), key, mark) }

func (x *keyIndex) findFrom(at int, key string, mark fingerprint) int {
	for s := &x.slots[at]; s.node != nil && (s.mark != mark || mark.high == longKey && s.node.key != key); s = &x.slots[at] {
		at = (at + 1) & (len(x.slots) - 1)
	}
	return at
}

func (x *keyIndex) built() bool { return x.slots != nil }

func (x *keyIndex) get(key string) *Node { return x.slots[x.find(key, fingerprintOf(key))].node }

// reserve makes room for count keys.
func (x *keyIndex) reserve(count int) {
	if count < len(x.slots)*3/4 {
		return
	}
	old := x.slots
	x.slots = make([]slot, 1<<bits.Len(uint(count*4/3+4)))
	clear(x.slots) // a fresh page that is first read, and then written, faults twice
	for _, s := range old {
		if s.node != nil {
			at := x.home(s.mark)
			for x.slots[at].node != nil {
				at = (at + 1) & (len(x.slots) - 1)
			}
			x.slots[at] = s
		}
	}
}

// put adds n, and returns the member of the same key that it displaces, if any.
func (x *keyIndex) put(n *Node) (displaced *Node) {
	x.reserve(x.count + 1)
	mark := fingerprintOf(n.key)
	s := &x.slots[x.find(n.key, mark)]
	if displaced, *s = s.node, (slot{mark, n}); displaced == nil {
		x.count++
	}
	return displaced
}

// remove takes out a key that is there, and closes the gap in its run of slots.
func (x *keyIndex) remove(key string) {
	gap, mask := x.find(key, fingerprintOf(key)), len(x.slots)-1
	for at := (gap + 1) & mask; x.slots[at].node != nil; at = (at + 1) & mask {
		if (at-x.home(x.slots[at].mark))&mask >= (at-gap)&mask {
			x.slots[gap], gap = x.slots[at], at
		}
	}
	x.slots[gap] = slot{}
	x.count--
}
