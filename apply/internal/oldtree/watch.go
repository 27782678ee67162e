package oldtree

import (
	"container/heap"
	"strings"

	"github.com/stateup/stateup/apply/internal/number"
)

// watch is an index over the values in a container: by hash for a list, by
// rank for an object. An edit only lists its member as pending. The index
// catches up when it is next used, and skips entries that have gone stale.
type watch struct {
	pending []*Node
	entries int // made so far, the stale ones too

	part      Part
	byHash    map[uint64][]entry
	unordered bool // entries of one hash may not be in the list's order

	ranks ranks
}

type entry struct {
	node     *Node
	revision uint32
}

func (e entry) stale() bool { return e.node.revision != e.revision }

func (c *container) startWatch(members []*Node) {
	c.watch = &watch{pending: members}
	for _, n := range members {
		n.pending = true
	}
}

func (w *watch) notice(n *Node, appended bool) {
	w.unordered = w.unordered || !appended
	if !n.pending {
		n.pending = true
		w.pending = append(w.pending, n)
	}
}

// wasteful reports whether the index is mostly stale, and better built anew.
func (w *watch) wasteful(members int) bool { return w.entries > 4*members+1024 }

// lookup returns entries among which is every element equal to value.
func (w *watch) lookup(value *Node) []entry {
	if w.byHash == nil {
		w.byHash = make(map[uint64][]entry, len(w.pending))
	}
	for _, n := range w.pending {
		if n.pending {
			n.pending = false
			key := hash(w.part.Of(n))
			w.byHash[key] = append(w.byHash[key], entry{n, n.revision})
			w.entries++
		}
	}
	w.pending = w.pending[:0]

	key := hash(value)
	entries := w.byHash[key]
	for len(entries) > 0 && entries[0].stale() {
		entries = entries[1:]
		w.byHash[key] = entries
	}
	return entries
}

// Rank is a member's standing in an object of numbers.
type Rank struct {
	Key   string
	Score number.Number
}

// Compare orders the higher score first, and then the lower key.
func (r Rank) Compare(other Rank) int {
	if order := number.Compare(other.Score, r.Score); order != 0 {
		return order
	}
	return strings.Compare(r.Key, other.Key)
}

// Rankable reports whether n is a number that has a place in the order.
func (n *Node) Rankable() bool { return n.Is(Number) && !n.Number().IsNaN() }

// KeepTop removes all but the keep members that rank first. If a member is not
// Rankable, it removes nothing and returns that one.
func (n *Node) KeepTop(keep int) (unrankable *Node) {
	c := n.open()
	if c.watch == nil || c.watch.wasteful(c.count) {
		if !c.keys.built() {
			c.indexKeys() // for Len
		}
		c.startWatch(n.Members())
	}
	w := c.watch
	for ; len(w.pending) > 0; w.pending = w.pending[:len(w.pending)-1] {
		member := w.pending[len(w.pending)-1]
		if !member.pending || member == c.hidden {
			continue
		}
		if !member.Rankable() {
			return member
		}
		member.pending = false
		heap.Push(&w.ranks, ranked{entry{member, member.revision}, Rank{member.key, member.Number()}})
		w.entries++
	}
	for n.Len() > keep {
		if lowest := heap.Pop(&w.ranks).(ranked); !lowest.stale() {
			lowest.node.Remove()
		}
	}
	return nil
}

type ranked struct {
	entry
	Rank
}

// ranks is a heap with the member that ranks last on top.
type ranks []ranked

func (r *ranks) Len() int           { return len(*r) }
func (r *ranks) Less(i, j int) bool { return (*r)[i].Compare((*r)[j].Rank) > 0 }
func (r *ranks) Swap(i, j int)      { (*r)[i], (*r)[j] = (*r)[j], (*r)[i] }
func (r *ranks) Push(item any)      { *r = append(*r, item.(ranked)) }

func (r *ranks) Pop() any {
	last := (*r)[len(*r)-1]
	*r = (*r)[:len(*r)-1]
	return last
}
