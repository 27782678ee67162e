package tree

import (
	"container/heap"
	"slices"
	"strings"

	"github.com/stateup/stateup/apply/internal/number"
)

// Ranked is a member of an object, with the number that it is ranked by.
type Ranked[T any] struct {
	Key    string
	Score  number.Number
	Member T
}

// compare puts the higher score first, and then the lower key.
func (r *Ranked[T]) compare(other *Ranked[T]) int {
	if order := number.Compare(other.Score, r.Score); order != 0 {
		return order
	}
	return strings.Compare(r.Key, other.Key)
}

// ranking is a heap with the member that ranks last on top. The top N are
// what is left after dropping the last until there are N.
type ranking[T any] []Ranked[T]

func (r *ranking[T]) Len() int           { return len(*r) }
func (r *ranking[T]) Less(i, j int) bool { return (*r)[i].compare(&(*r)[j]) > 0 }
func (r *ranking[T]) Swap(i, j int)      { (*r)[i], (*r)[j] = (*r)[j], (*r)[i] }
func (r *ranking[T]) Push(member any)    { *r = append(*r, member.(Ranked[T])) }

// Pop returns nothing, which spares an allocation; see dropLast.
func (r *ranking[T]) Pop() any {
	*r = (*r)[:len(*r)-1]
	return nil
}

func (r *ranking[T]) add(member Ranked[T]) {
	*r = append(*r, member)
	heap.Fix(r, len(*r)-1)
}

func (r *ranking[T]) dropLast() Ranked[T] {
	last := (*r)[0]
	heap.Pop(r)
	return last
}

// Top returns the count members of an object that rank first, in order, by their
// values at the path by. With a path, it passes over containers that lack it.
// If a score has no order, it returns only that member's key.
func (v Value) Top(count int, by []string) (top []Ranked[Value], misfit string, ok bool) {
	var best ranking[Value]
	for key, member := range v.Members {
		score := member.Descend(by)
		if score.Kind() == Missing {
			continue
		}
		if !score.HasOrder() {
			return nil, key, false
		}
		candidate := Ranked[Value]{key, score.Number(), member}
		if len(best) == count && (count == 0 || candidate.compare(&best[0]) > 0) {
			continue
		}
		best.add(candidate)
		if len(best) > count {
			best.dropLast()
		}
	}
	slices.SortFunc(best, func(a, b Ranked[Value]) int { return a.compare(&b) })
	return best, "", true
}

// liveRanking is the ranking of an object that is trimmed again and again.
type liveRanking struct {
	heap    ranking[*Node] // has old scores too
	pending []stamp
}

func rankOf(n *Node) Ranked[*Node] { return Ranked[*Node]{n.Key(), n.Number(), n} }

// KeepTop removes all but the keep members of an object that rank first. If
// one has no order, it removes nothing and returns that one.
func (n *Node) KeepTop(keep int) (misfit *Node) {
	c := n.open()
	excess := n.Len() - keep
	ranks, misfit := c.currentRanking(excess > 0, min(keep, c.size()) <= smallRanking)
	for misfit == nil && excess > 0 {
		last := ranks.dropLast()
		member := last.Member
		if member.block.owner == c && member.Number() == last.Score && member.hasKey(last.Key) {
			member.Remove()
			excess--
		}
	}
	return misfit
}

// currentRanking checks that every member has an order. If the object will be
// small, no ranking is kept for it, and none is made unless needed.
func (c *container) currentRanking(needed, isSmall bool) (ranks *ranking[*Node], misfit *Node) {
	if c.derived != nil && c.derived.ranking != nil {
		live := c.derived.ranking
		return &live.heap, live.catchUp(c)
	}
	var live *liveRanking
	if isSmall {
		ranks = &c.tree.smallRankings
		*ranks = (*ranks)[:0]
	} else {
		live = new(liveRanking)
		ranks = &live.heap
	}
	for _, b := range c.blocks {
		for _, member := range b.load() {
			switch {
			case member.has(invisible):
			case !member.Value().HasOrder():
				return nil, member
			case needed || !isSmall:
				*ranks = append(*ranks, rankOf(member))
			}
		}
	}
	heap.Init(ranks)
	if !isSmall {
		c.derive().ranking = live
	}
	return ranks, nil
}

func (r *liveRanking) catchUp(c *container) (misfit *Node) {
	for i, changed := range r.pending {
		if !changed.isCurrent(c) {
			continue
		}
		if !changed.node.Value().HasOrder() {
			r.pending = r.pending[i:]
			return changed.node
		}
		r.heap.add(rankOf(changed.node))
	}
	r.pending = r.pending[:0]
	return nil
}
