package tree

import "github.com/stateup/stateup/apply/internal/syntax"

// flattenBelow is the size under which a copy is made as text. Larger copies
// share their text, so that one which doubles again and again stays cheap
// until it is refused.
const flattenBelow = 256 << 10

// Clone returns a detached copy of n's visible value.
func (n *Node) Clone() *Node {
	if n.asRead() && n.inside == nil || !n.Is(Container) {
		return New(n.Raw())
	}
	if n.Size() < flattenBelow {
		return New(n.String())
	}
	return n.share()
}

func (n *Node) share() *Node {
	clone := &Node{head: n.head, key: n.key, raw: n.Raw(), kind: n.kind, foreign: true}
	if n.inside == nil {
		return clone
	}
	c := &container{node: clone, isObject: n.inside.isObject, edited: true}
	for _, b := range n.inside.blocks {
		copied := &block{owner: c, text: b.text, count: b.count}
		if b.loaded() {
			nodes := make([]*Node, 0, b.count)
			for _, member := range b.nodes {
				if member != n.inside.hidden {
					nodes = append(nodes, member.share())
				}
			}
			copied = c.newBlock(nodes)
		}
		if copied.count > 0 {
			c.blocks, c.count = append(c.blocks, copied), c.count+copied.count
		}
	}
	clone.inside = c
	return clone
}

// Size estimates the length of n's text, without producing it.
func (n *Node) Size() int {
	switch {
	case n.grown != nil:
		return n.grown.Len()
	case n.inside == nil || !n.inside.edited:
		return max(1, len(n.raw))
	}
	size := len("{}")
	for _, b := range n.inside.blocks {
		size += len(b.text)
		for _, member := range b.nodes {
			size += max(len(member.head), len(member.key)+1) + member.Size()
		}
	}
	return size
}

// DeeperThan reports whether n nests more than limit containers.
func (n *Node) DeeperThan(limit int) bool {
	switch {
	case !n.Is(Container):
		return false
	case limit <= 0:
		return true
	case n.inside == nil:
		return syntax.DeeperThan(n.raw, limit)
	}
	for _, b := range n.inside.blocks {
		if syntax.DeeperThan(b.text, limit-1) {
			return true
		}
		for _, member := range b.nodes {
			if member.DeeperThan(limit - 1) {
				return true
			}
		}
	}
	return false
}
