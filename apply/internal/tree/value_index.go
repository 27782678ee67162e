package tree

import (
	"math/bits"
	"slices"
	"strings"
)

// maxIndexes is how many kinds of query one container keeps indexes for.
const maxIndexes = 8

// valueIndex finds members by the hash of their values at some paths.
type valueIndex struct {
	paths   [][]string
	chains  []int32 // by the low bits of a hash: its newest entry, counted from 1
	entries []indexEntry
	pending []pendingMember // changed since they were hashed
	found   []*Node         // what lookUp returned last
}

type indexEntry struct {
	node     *Node
	older    int32 // the next entry of its chain, counted from 1
	hash     uint32
	revision uint8
}

// pendingMember is compared directly until that has cost as much as hashing it
// would. So a large member that keeps changing is never hashed.
type pendingMember struct {
	stamp
	comparisons int32
}

// indexFor returns the index that answers q, if there is one or it is time to build it.
func (c *container) indexFor(q Query) *valueIndex {
	if len(q) == 0 {
		return nil
	}
	if c.derived != nil {
		for _, index := range c.derived.indexes {
			if slices.EqualFunc(index.paths, q, func(path []string, m Match) bool { return slices.Equal(path, m.Path) }) {
				return index
			}
		}
	}
	if !c.worthIndexing(costToIndexValue) {
		return nil
	}
	c.searchCost = 0
	d := c.derive()
	if len(d.indexes) == maxIndexes {
		d.indexes = slices.Delete(d.indexes, 0, 1)
	}
	index := c.buildIndex(q)
	d.indexes = append(d.indexes, index)
	return index
}

func (c *container) buildIndex(q Query) *valueIndex {
	x := &valueIndex{entries: make([]indexEntry, 0, c.count+c.count/8)}
	for _, match := range q {
		var path []string
		for _, key := range match.Path {
			path = append(path, strings.Clone(key))
		}
		x.paths = append(x.paths, path)
	}
	for _, b := range c.blocks {
		for _, n := range b.load() {
			x.entries = append(x.entries, x.entryFor(n))
		}
	}
	x.rechain()
	return x
}

func (x *valueIndex) entryFor(n *Node) indexEntry {
	var sum uint64
	for _, path := range x.paths {
		sum = combine(sum, Hash(n.Value().Descend(path)))
	}
	return indexEntry{node: n, hash: uint32(sum), revision: n.revision}
}

func (x *valueIndex) chainOf(hash uint32) *int32 { return &x.chains[hash&uint32(len(x.chains)-1)] }

func (x *valueIndex) add(n *Node) {
	x.entries = append(x.entries, x.entryFor(n))
	if len(x.entries) > len(x.chains) {
		x.rechain()
	} else {
		x.link(len(x.entries) - 1)
	}
}

func (x *valueIndex) link(i int) {
	chain := x.chainOf(x.entries[i].hash)
	x.entries[i].older = *chain
	*chain = int32(i + 1)
}

// rechain links all entries in one tight loop, whose cache misses overlap.
func (x *valueIndex) rechain() {
	x.chains = make([]int32, 1<<bits.Len(uint(len(x.entries))))
	for i := range x.entries {
		x.link(i)
	}
}

// catchUp hashes the pending members that are worth it.
func (x *valueIndex) catchUp(c *container) {
	const bytesHashedPerComparison = 256
	still := x.pending[:0]
	for _, p := range x.pending {
		if !p.isCurrent(c) {
			continue
		}
		p.comparisons++
		isPowerOfTwo := p.comparisons&(p.comparisons-1) == 0 // measuring has its cost too
		if isPowerOfTwo && x.partsFit(p.node, bytesHashedPerComparison*int(min(p.comparisons, 1<<22))) {
			x.add(p.node)
		} else {
			still = append(still, p)
		}
	}
	x.pending = still
}

func (x *valueIndex) partsFit(n *Node, size int) bool {
	for _, path := range x.paths {
		if n.Value().Descend(path).sizeUpTo(size) > size {
			return false
		}
	}
	return true
}

// lookUp returns up to limit of the members that q picks, in no order and
// perhaps with repeats. The slice is good until the next call.
func (x *valueIndex) lookUp(c *container, q Query, limit int) []*Node {
	x.catchUp(c)
	x.found = x.found[:0]
	for _, p := range x.pending {
		if len(x.found) < limit && q.picks(p.node.Value()) {
			x.found = append(x.found, p.node)
		}
	}
	var sum uint64
	for _, match := range q {
		sum = combine(sum, Hash(match.Value))
	}
	var newer *indexEntry
	chain := x.chainOf(uint32(sum))
	for at := *chain; at != 0 && len(x.found) < limit; at = x.entries[at-1].older {
		entry := &x.entries[at-1]
		switch {
		case entry.hash != uint32(sum):
			newer = entry
		case (stamp{entry.node, entry.revision}).isCurrent(c):
			newer = entry
			if q.picks(entry.node.Value()) {
				x.found = append(x.found, entry.node)
			}
		case newer != nil: // unchain it, so that it is passed over only once
			newer.older = entry.older
		default:
			*chain = entry.older
		}
	}
	return x.found
}
