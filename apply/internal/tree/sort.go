package tree

import (
	"cmp"
	"slices"
	"sort"
	"strings"

	"github.com/stateup/stateup/apply/internal/number"
)

// Order says how to sort a list.
type Order struct {
	ByKey   bool // sort by the member Key of each element, not the element
	Key     string
	Reverse bool
}

// Of returns the value that an element is sorted by, or nil.
func (o Order) Of(element *Node) *Node {
	if o.ByKey {
		return element.Child(o.Key)
	}
	return element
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

// Sort sorts a list, keeping equal elements in order. If an element cannot be
// compared with the first, it changes nothing and returns that element's
// index; otherwise -1. Sorting again costs only what was appended since.
func (n *Node) Sort(order Order) (misfit int) {
	c := n.open()
	if c.order == nil || *c.order != order || c.count-int(c.sorted) > c.count/4+1 {
		c.order, c.sorted = &order, 0
	}
	type item struct {
		key   sortKey
		index int
		node  *Node
	}
	first, direction := int(c.sorted), 1
	if order.Reverse {
		direction = -1
	}
	items := make([]item, 0, c.count-first)
	for i := first; i < c.count; i++ {
		element := n.At(i)
		if !Comparable(order.Of(element), order.Of(n.At(0))) {
			return i
		}
		items = append(items, item{keyOf(order.Of(element)), i, element})
	}
	byKey := func(a, b item) int { return cmp.Or(direction*a.key.compare(b.key), a.index-b.index) }
	if first > 0 {
		for _, next := range items {
			at := sort.Search(next.index, func(i int) bool { return byKey(item{key: keyOf(order.Of(n.At(i)))}, next) > 0 })
			if at < next.index {
				c.remove(next.node)
				c.insert(at, next.node)
			}
		}
	} else if !slices.IsSortedFunc(items, byKey) {
		slices.SortFunc(items, byKey)
		nodes := make([]*Node, len(items))
		for i := range items {
			nodes[i] = items[i].node
		}
		c.blocks, c.totals, c.watch, c.spent = nil, nil, nil, 0
		for run := range slices.Chunk(nodes, maxBlockNodes) {
			c.blocks = append(c.blocks, c.newBlock(run))
		}
		c.changed()
	}
	c.sorted = int32(c.count)
	return -1
}
