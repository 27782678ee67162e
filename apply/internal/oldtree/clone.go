package oldtree

import "github.com/stateup/stateup/apply/internal/syntax"

// flattenBelow is the size under which a copy is made as text. Larger copies
// share their text, so that one which doubles again and again stays cheap
// until it is refused.
const flattenBelow = 256 << 10

// Clone returns a detached copy of n's visible value.
func (n *Node) Clone() *Node {
	c := n.inside
	switch {
	case c == nil:
		return New(n.Raw())
	case c.flat.raw != "" && c.flat.revision == n.revision:
	case n.Size() < flattenBelow:
		c.flat = flatCopy{n.String(), n.revision}
	default:
		return n.share()
	}
	return New(c.flat.raw)
}

// flatCopy is a container's text at one revision, for further copies to share.
type flatCopy struct {
	raw      string
	revision uint32
}

func (n *Node) share() *Node {
	clone := &Node{head: n.head, key: n.key, raw: n.Raw(), kind: n.kind, foreign: true}
	if n.inside == nil {
		return clone
	}
	c := &container{node: clone, isObject: n.inside.isObject, edited: true}
	for _, b := range n.inside.blocks {
		copied := &block{owner: c, text: b.text, ends: b.ends, count: b.count}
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

// Heights measures how many containers values nest. It remembers long texts,
// so that one which many copies share is read once.
type Heights map[textIdentity]int

type textIdentity struct {
	start  *byte
	length int
}

// Of returns the height of n.
func (h Heights) Of(n *Node) (height int) {
	switch {
	case !n.Is(Container):
		return 0
	case n.inside == nil:
		return h.ofText(n.raw)
	}
	for _, b := range n.inside.blocks {
		height = max(height, h.ofText(b.text))
		for _, member := range b.nodes {
			height = max(height, h.Of(member))
		}
	}
	return height + 1
}

func (h Heights) ofText(text string) int {
	const worthRemembering = 256
	if len(text) < worthRemembering {
		return syntax.Height(text)
	}
	identity := textIdentity{&syntax.AsBytes(text)[0], len(text)}
	if _, known := h[identity]; !known {
		h[identity] = syntax.Height(text)
	}
	return h[identity]
}
