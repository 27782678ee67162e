package tree

import (
	"math"
	"slices"

	"github.com/stateup/stateup/apply/internal/syntax"
)

// Query picks the members of a container for which every Match holds. The
// empty Query picks all.
type Query []Match

// Match holds for a member whose value at Path is Equal to Value.
type Match struct {
	Path  []string
	Value Value
}

func (q Query) picks(member Value) bool {
	for _, match := range q {
		if !Equal(member.Descend(match.Path), match.Value) {
			return false
		}
	}
	return true
}

// firstIn returns the offset of b's first member that q picks, or -1. It loads nothing.
func (q Query) firstIn(b *block) (offset, cost int) {
	if b.loaded() {
		for offset, n := range b.nodes {
			if q.picks(n.Value()) {
				return offset, costToCompareValue * offset
			}
		}
		return -1, costToCompareValue * b.size()
	}
	cost = len(b.text) / bytesFilteredPerNanosecond
	for _, match := range q {
		if !mayHold(syntax.AsString(b.text), match.Value) {
			return -1, cost
		}
	}
	w := b.walk()
	for ; w.next(); offset++ {
		cost += costToWalkMember + costToCompareValue
		if q.picks(w.value()) {
			return offset, cost
		}
	}
	return -1, cost
}

// search finds the first member that q picks, without an index. The block is nil if there is none.
func (c *container) search(q Query) (found *block, offset int) {
	total := 0
	for _, b := range c.blocks {
		at, cost := q.firstIn(b)
		total += cost
		if at >= 0 {
			found, offset = b, at
			break
		}
	}
	c.chargeSearch(total - indexLookupCost)
	return found, offset
}

// ExpectQueries says that so many queries are about to come, so that an index which pays is built at once.
func (n *Node) ExpectQueries(count int) {
	const fewestThatPay = 64
	if c := n.open(); count >= fewestThatPay && c.count >= fewestThatPay {
		c.chargeSearch(math.MaxInt32)
	}
}

// Contains reports whether q picks any element of a list.
func (n *Node) Contains(q Query) bool {
	c := n.open()
	if index := c.indexFor(q); index != nil {
		return len(index.lookUp(c, q, 1)) > 0
	}
	b, _ := c.search(q)
	return b != nil
}

// First returns the first element of a list that q picks, or nil.
func (n *Node) First(q Query) *Node {
	c := n.open()
	if picked, ok := c.fewFromIndex(q); ok {
		if len(picked) == 0 {
			return nil
		}
		return picked[0]
	}
	if b, offset := c.search(q); b != nil {
		return b.load()[offset]
	}
	return nil
}

// RemoveAll removes every element of a list that q picks, and reports whether there was one.
func (n *Node) RemoveAll(q Query) bool {
	before := n.Len()
	n.Visit(q, func(element *Node, _ int) bool {
		element.Remove()
		return true
	})
	return n.Len() < before
}

// fewFromIndex returns what q picks, in order. It declines if there is no
// index, or if they are so many that going through the container is quicker
// than finding out where each one is.
func (c *container) fewFromIndex(q Query) (picked []*Node, ok bool) {
	index := c.indexFor(q)
	if index == nil {
		return nil, false
	}
	few := 2
	for few*few*16 < c.size() {
		few *= 2
	}
	picked = index.lookUp(c, q, few+1)
	if len(picked) > few {
		return nil, false
	}
	if len(picked) > 1 {
		indices := make(map[*Node]int, len(picked))
		for _, n := range picked {
			indices[n] = c.indexOf(n)
		}
		slices.SortFunc(picked, func(a, b *Node) int { return indices[a] - indices[b] })
	}
	return slices.Compact(picked), true
}
