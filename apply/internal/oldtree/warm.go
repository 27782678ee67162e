package oldtree

import "runtime"

// A large state does not fit the processor's cache, and work done in order
// waits for one miss at a time. The loops here read what will be needed soon,
// so tightly that the misses overlap.

// Lookup is a key to find in an Indexed object.
type Lookup struct {
	// Node is the object on the way in, and its member or nil on the way out.
	Node *Node
	key  string
	mark fingerprint
	home int
}

// Set prepares the lookup.
func (l *Lookup) Set(in *Node, key string) { l.Node, l.key, l.mark = in, key, fingerprintOf(key) }

// Indexed reports whether n, which may be nil, is an object with an index.
func (n *Node) Indexed() bool { return n != nil && n.inside != nil && n.inside.keys.built() }

// GetAll is Get for each lookup. It also reads what changing the members will read.
func GetAll(lookups []Lookup) {
	var sum int
	for i := range lookups {
		lookups[i].home = lookups[i].Node.inside.keys.home(lookups[i].mark)
	}
	for i := range lookups {
		slots := lookups[i].Node.inside.keys.slots
		sum += int(slots[lookups[i].home].mark.low + slots[(lookups[i].home+2)&(len(slots)-1)].mark.low)
	}
	for i := range lookups {
		l, c := &lookups[i], lookups[i].Node.inside
		if l.Node = c.keys.slots[c.keys.findFrom(l.home, l.key, l.mark)].node; l.Node == c.hidden {
			l.Node = nil
		}
	}
	for i := range lookups {
		if n := lookups[i].Node; n != nil {
			sum += int(n.revision) + len(n.raw)
		}
	}
	for i := range lookups {
		if n := lookups[i].Node; n != nil {
			if sum += n.block.owner.keys.count; n.inside != nil {
				sum += n.inside.keys.count + n.inside.count
			}
		}
	}
	for i := range lookups {
		if n := lookups[i].Node; n.Is(List) && n.inside != nil && n.inside.count > 0 {
			last := n.inside.blocks[len(n.inside.blocks)-1]
			sum += last.count + len(last.text)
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
