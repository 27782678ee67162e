package oldtree

import (
	"cmp"
	"slices"
	"sort"
	"strings"

	"github.com/stateup/stateup/apply/internal/number"
)

// Order says how to sort a list.
type Order struct {
	Part
	Reverse bool
}

// Comparable reports whether a and b are two strings, or two numbers that have an order.
func Comparable(a, b *Node) bool {
	return a.Is(String) && b.Is(String) || a.Rankable() && b.Rankable()
}

// Compare orders two Comparable values.
func Compare(a, b *Node) int { return keyOf(a).compare(keyOf(b)) }

// sortKey is a string or number, decoded once.
type sortKey struct {
	text   string
	number number.Number
}

func keyOf(n *Node) sortKey {
	if n.Is(String) {
		return sortKey{text: n.Text()}
	}
	return sortKey{number: n.Number()}
}

func (k sortKey) compare(other sortKey) int {
	if k.number.Form == 0 {
		return strings.Compare(k.text, other.text)
	}
	return number.Compare(k.number, other.number)
}

// sorted is the order that a list is in, but for the elements added or changed since.
type sorted struct {
	order     Order
	displaced []*Node
}

type sortItem struct {
	key   sortKey
	index int
	node  *Node
}

// Sort sorts a list, keeping equal elements in order. If an element cannot be
// compared with the first, it changes nothing and returns that element's
// index; otherwise -1. Sorting again costs only what has changed since.
func (n *Node) Sort(order Order) (misfit int) {
	c := n.open()
	if c.sorted == nil || c.sorted.order != order || !c.sortDisplaced(order) {
		if misfit := c.sortAll(order); misfit >= 0 {
			return misfit
		}
	}
	c.sorted = &sorted{order: order}
	return -1
}

func (o Order) compare(a, b sortKey) int {
	if o.Reverse {
		return b.compare(a)
	}
	return a.compare(b)
}

func (o Order) compareItems(a, b sortItem) int {
	return cmp.Or(o.compare(a.key, b.key), a.index-b.index)
}

func (c *container) sortAll(order Order) (misfit int) {
	nodes := c.all()
	items := make([]sortItem, len(nodes))
	for i, element := range nodes {
		if !Comparable(order.Of(element), order.Of(nodes[0])) {
			return i
		}
		items[i] = sortItem{keyOf(order.Of(element)), i, element}
	}
	if slices.IsSortedFunc(items, order.compareItems) {
		return -1
	}
	slices.SortFunc(items, order.compareItems)
	for i := range items {
		nodes[i] = items[i].node
	}
	c.blocks, c.totals, c.watch, c.spent = nil, nil, nil, 0
	for run := range slices.Chunk(nodes, maxBlockNodes) {
		c.blocks = append(c.blocks, c.newBlock(run))
	}
	c.changed()
	return -1
}

// sortDisplaced moves only the displaced elements. It declines if one is a misfit.
func (c *container) sortDisplaced(order Order) bool {
	var items []sortItem
	for _, element := range c.sorted.displaced {
		if element.block != nil {
			items = append(items, sortItem{index: c.indexOf(element), node: element})
		}
	}
	slices.SortFunc(items, func(a, b sortItem) int { return a.index - b.index })
	items = slices.Compact(items)
	// The others are in order. other returns what the i-th of them is sorted by.
	others := c.count - len(items)
	other := func(i int) *Node {
		return order.Of(c.node.At(i + sort.Search(len(items), func(k int) bool { return items[k].index-k > i })))
	}
	type move struct {
		sortItem
		after int // how many of the others
	}
	moves, inPlace := make([]move, len(items)), len(items) < 2
	for k, item := range items {
		if others == 0 || !Comparable(order.Of(item.node), other(0)) {
			return false
		}
		// Among its equals, it stays on the side where it is.
		item.key = keyOf(order.Of(item.node))
		moves[k] = move{item, sort.Search(others, func(i int) bool {
			return cmp.Or(order.compare(keyOf(other(i)), item.key), i+k-item.index) >= 0
		})}
		inPlace = inPlace && moves[k].after == item.index
	}
	if c.sorted = nil; inPlace {
		return true
	}
	slices.SortFunc(moves, func(a, b move) int { return order.compareItems(a.sortItem, b.sortItem) })
	for _, m := range moves {
		c.remove(m.node)
	}
	for k, m := range moves {
		c.insert(m.after+k, m.node)
	}
	return true
}
