package tree

import (
	"hash/maphash"

	"github.com/stateup/stateup/apply/internal/syntax"
)

// memory hands out a tree's nodes and containers, and takes back those that a
// Visit is done with.
type memory struct {
	slab            []Node
	spareNodes      []*Node
	spareContainers []*container
	// inUse counts nodes, with a container as nodesPerContainer of them.
	inUse int

	foldBuffer []byte

	keyText    []byte
	recentKeys *[1 << 15]string
	keysAdded  int
}

const (
	nodesPerContainer = 5
	maxSlabNodes      = 816 // fills 32 KB
	keyTextSize       = 16 << 10
)

func (m *memory) newNode() *Node {
	m.inUse++
	if last := len(m.spareNodes) - 1; last >= 0 {
		n := m.spareNodes[last]
		m.spareNodes = m.spareNodes[:last]
		return n
	}
	if len(m.slab) == 0 {
		m.slab = make([]Node, max(8, min(m.inUse, maxSlabNodes)))
	}
	n := &m.slab[0]
	m.slab = m.slab[1:]
	return n
}

func (m *memory) newContainer() *container {
	m.inUse += nodesPerContainer
	last := len(m.spareContainers) - 1
	if last < 0 {
		return new(container)
	}
	c := m.spareContainers[last]
	m.spareContainers = m.spareContainers[:last]
	return c
}

// takeBack frees nodes and all that is below them. Nothing may refer to them.
func (m *memory) takeBack(nodes []*Node) {
	for _, n := range nodes {
		if c := n.opened(); c != nil {
			for _, b := range c.blocks {
				m.takeBack(b.nodes)
			}
			room := c.first.nodes[:0]
			*c = container{}
			c.first.nodes = room
			m.spareContainers = append(m.spareContainers, c)
			m.inUse -= nodesPerContainer
		}
		*n = Node{}
		m.spareNodes = append(m.spareNodes, n)
		m.inUse--
	}
}

// keepKey returns a quoted key in text that is quick to reach, for an object of
// that size. Batches add the same few keys to many objects, and the updates' own
// copies lie far apart.
func (m *memory) keepKey(quoted string, objectSize int) string {
	const fewKeys, longKey, objectOfIDs = 1000, 100, 4096
	m.keysAdded++
	switch {
	case m.keysAdded < fewKeys || len(quoted) > longKey:
		return quoted
	case objectSize > objectOfIDs: // which no other object will have
		return m.copyKey(quoted)
	case m.recentKeys == nil:
		m.recentKeys = new([1 << 15]string)
	}
	recent := &m.recentKeys[maphash.String(hashSeed, quoted)%uint64(len(m.recentKeys))]
	if *recent != quoted {
		*recent = m.copyKey(quoted)
	}
	return *recent
}

func (m *memory) copyKey(quoted string) string {
	if len(quoted) > cap(m.keyText)-len(m.keyText) {
		m.keyText = make([]byte, 0, keyTextSize)
	}
	start := len(m.keyText)
	m.keyText = append(m.keyText, quoted...)
	return syntax.AsString(m.keyText[start:])
}
