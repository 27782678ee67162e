package tree

import (
	"cmp"
	"encoding/binary"
	"slices"
	"sort"
	"strings"

	"github.com/stateup/stateup/apply/internal/number"
)

// Order says how to sort a list.
type Order struct {
	ByKey   bool // by the elements' member Key, and not the elements themselves
	Key     string
	Reverse bool
}

// Part returns what an element is sorted by.
func (o Order) Part(element *Node) Value {
	if o.ByKey {
		return element.Value().Child(o.Key)
	}
	return element.Value()
}

// sortKey is a string or number, decoded once.
type sortKey struct {
	text   string
	number number.Number
}

func sortKeyOf(v Value) sortKey {
	if v.Is(String) {
		return sortKey{text: v.Text()}
	}
	return sortKey{number: v.Number()}
}

func (o Order) compare(a, b sortKey) int {
	if o.Reverse {
		a, b = b, a
	}
	if a.number.Form == 0 {
		return strings.Compare(a.text, b.text)
	}
	return number.Compare(a.number, b.number)
}

// sortedOrder is the order that a list is in, but for the elements added or changed since.
type sortedOrder struct {
	order     Order
	displaced []*Node
}

// Sort sorts a list, keeping equal elements in order. If an element cannot be
// compared with the first, it changes nothing and returns that element's
// index; otherwise -1. Sorting again costs only what has changed since.
func (n *Node) Sort(order Order) (misfit int) {
	c := n.open()
	var sorted *sortedOrder
	if c.derived != nil {
		sorted = c.derived.sorted
		c.derived.sorted = nil // the moves below displace nothing
	}
	if sorted == nil || sorted.order != order || !c.sortDisplaced(order, sorted.displaced) {
		if misfit := c.sortAll(order); misfit >= 0 {
			return misfit
		}
		sorted = &sortedOrder{order: order}
	}
	sorted.displaced = sorted.displaced[:0]
	c.derive().sorted = sorted
	return -1
}

// rank stands in for an element during a full sort, as it is quick to compare and to move.
type rank struct {
	rough float64 // in the keys' order, though different keys may share one
	index int
}

func (o Order) roughRank(key sortKey) float64 {
	var start [8]byte
	copy(start[:], key.text)
	rough := float64(binary.BigEndian.Uint64(start[:]))
	if key.number.Form != 0 {
		rough = key.number.Float64()
	}
	if o.Reverse {
		return -rough
	}
	return rough
}

func (c *container) sortAll(order Order) (misfit int) {
	unsorted := c.loadAll()
	keys := make([]sortKey, len(unsorted))
	ranks := make([]rank, len(unsorted))
	var first Value
	for i, element := range unsorted {
		part := order.Part(element)
		if i == 0 {
			first = part
		}
		if !Comparable(part, first) {
			return i
		}
		keys[i] = sortKeyOf(part)
		ranks[i] = rank{order.roughRank(keys[i]), i}
	}
	compare := func(a, b rank) int {
		if a.rough != b.rough {
			return cmp.Compare(a.rough, b.rough)
		}
		return cmp.Or(order.compare(keys[a.index], keys[b.index]), a.index-b.index)
	}
	if slices.IsSortedFunc(ranks, compare) {
		return -1
	}
	c.beginReshaping()
	slices.SortFunc(ranks, compare)
	nodes := make([]*Node, len(unsorted))
	for i, rank := range ranks {
		nodes[i] = unsorted[rank.index]
	}
	c.setBlocks(nil)
	for run := range slices.Chunk(nodes, maxBlockNodes) {
		c.blocks = append(c.blocks, c.newBlock(run))
	}
	c.reshaped()
	return -1
}

// sortMove is a displaced element, and how many of the others it belongs after.
type sortMove struct {
	node      *Node
	key       sortKey
	index     int
	after     int
	direction direction
}

// direction is the way that an element must go to be in order.
type direction int

const (
	stays direction = iota
	forwards
	backwards
)

// sortDisplaced moves only the displaced elements. It declines if one is a misfit.
func (c *container) sortDisplaced(order Order, displaced []*Node) bool {
	moves := make([]sortMove, 0, 4)
	for _, element := range displaced {
		if element.block.owner == c {
			moves = append(moves, sortMove{node: element, index: c.indexOf(element)})
		}
	}
	slices.SortFunc(moves, func(a, b sortMove) int { return a.index - b.index })
	moves = slices.Compact(moves)
	if !c.aim(order, moves) {
		return false
	}
	if len(moves) == 0 || len(moves) == 1 && moves[0].direction == stays {
		return true
	}
	c.beginReshaping()
	for _, move := range moves {
		c.unlink(move.node)
	}
	for k, move := range moves {
		if move.direction == stays {
			continue
		}
		// Among its equals, it stays on the side that it comes from.
		moves[k].after = c.bisect(func(other *Node) bool {
			sign := order.compare(sortKeyOf(order.Part(other)), move.key)
			return sign > 0 || sign == 0 && move.direction == forwards
		})
	}
	slices.SortStableFunc(moves, func(a, b sortMove) int { return order.compare(a.key, b.key) })
	for k, move := range moves {
		c.insert(move.after+k, move.node)
	}
	return true
}

// aim compares each of moves, which are in the list's order, with its neighbours
// among the other elements. It reports whether they can all be compared.
func (c *container) aim(order Order, moves []sortMove) bool {
	others := c.size() - len(moves)
	other := func(i int) Value {
		movesBefore := sort.Search(len(moves), func(k int) bool { return moves[k].index-k > i })
		return order.Part(c.at(i + movesBefore))
	}
	for k := range moves {
		move := &moves[k]
		part := order.Part(move.node)
		if others == 0 || !Comparable(part, other(0)) {
			return false
		}
		move.key = sortKeyOf(part)
		move.after = move.index - k
		switch {
		case move.after > 0 && order.compare(move.key, sortKeyOf(other(move.after-1))) < 0:
			move.direction = backwards
		case move.after < others && order.compare(move.key, sortKeyOf(other(move.after))) > 0:
			move.direction = forwards
		}
	}
	return true
}

// bisect is sort.Search over the elements. It finds the block by first elements,
// which seldom change, and so stay in the cache from one search to the next.
func (c *container) bisect(isAtOrAfter func(*Node) bool) int {
	later := c.blocks[1:]
	place := sort.Search(len(later), func(i int) bool { return isAtOrAfter(later[i].load()[0]) })
	nodes := c.blocks[place].load()
	return c.indexOf(nodes[0]) + sort.Search(len(nodes), func(i int) bool { return isAtOrAfter(nodes[i]) })
}
