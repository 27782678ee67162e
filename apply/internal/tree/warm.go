package tree

import "runtime"

// A large state does not fit the processor's cache, and work done in order
// waits for one miss at a time. The loops here change nothing: they read what
// will be needed soon, so tightly that the misses overlap.

// Lookup is a key that is about to be looked up in a Node.
type Lookup struct {
	// Node is the object on the way in. On the way out it is probably the
	// member, or nil: a guess, good only for further warming.
	Node *Node
	mark fingerprint
	home int
}

// Set prepares the lookup.
func (l *Lookup) Set(in *Node, key string) { l.Node, l.mark = in, fingerprintOf(key) }

// Indexed reports whether lookups in n, which may be nil, can be warmed.
func (n *Node) Indexed() bool { return n != nil && n.inside != nil && n.inside.keys.built() }

// Warm reads what lookups in Indexed objects will read.
func Warm(lookups []Lookup) {
	var sum uint32
	for i := range lookups {
		lookups[i].home = lookups[i].Node.inside.keys.home(lookups[i].mark)
	}
	for i := range lookups {
		slots := lookups[i].Node.inside.keys.slots
		sum += uint32(slots[lookups[i].home].mark.low + slots[(lookups[i].home+2)&(len(slots)-1)].mark.low)
	}
	for i := range lookups {
		l := &lookups[i]
		slots, at := l.Node.inside.keys.slots, l.home
		for slots[at].mark != l.mark && slots[at].node != nil {
			at = (at + 1) & (len(slots) - 1)
		}
		l.Node = slots[at].node
	}
	for i := range lookups {
		if n := lookups[i].Node; n != nil {
			sum += n.revision + uint32(len(n.raw))
		}
	}
	for i := range lookups {
		if n := lookups[i].Node; n != nil {
			if sum += uint32(n.block.count); n.inside != nil {
				sum += uint32(n.inside.keys.count + n.inside.count)
			}
		}
	}
	runtime.KeepAlive(sum)
}

// warmAtOnce is how many members keyIndex.warm takes.
const warmAtOnce = 64

// warm reads what adding the members will read.
func (x *keyIndex) warm(members []*Node) {
	var homes [warmAtOnce]int
	for i, member := range members {
		homes[i] = x.home(fingerprintOf(member.key))
	}
	var sum uint64
	for _, home := range homes[:len(members)] {
		sum += x.slots[home].mark.low
	}
	runtime.KeepAlive(sum)
}

// warm reads what writing b will read.
func (b *block) warm() {
	var sum int
	for _, n := range b.nodes {
		sum += int(n.revision) + len(n.key)
	}
	for _, n := range b.nodes {
		if n.raw != "" {
			sum += int(n.raw[0])
		}
		if n.head != "" {
			sum += int(n.head[0])
		}
	}
	runtime.KeepAlive(sum)
}
