package tree

import "slices"

// flattenBelow is the size under which a copy is made as text. Larger copies
// share their text, so that one which doubles again and again stays cheap
// until it is refused.
const flattenBelow = 256 << 10

// clone returns a copy of an edited container's visible value.
func (n *Node) clone() *Node {
	t := n.block.owner.tree
	c := n.opened()
	if c.derived == nil || c.derived.flatText == "" {
		if n.Value().sizeUpTo(flattenBelow) > flattenBelow {
			return n.cloneSharingText()
		}
		c.derive().flatText = n.Value().String()
	}
	return t.New(Value{text: c.derived.flatText})
}

func (n *Node) cloneSharingText() *Node {
	t := n.block.owner.tree
	c := n.opened()
	if c == nil {
		return t.New(n.Value())
	}
	clone := t.New(Value{text: c.text})
	inside := &container{tree: t, isObject: c.isObject, edited: true}
	clone.adopt(inside)
	for _, b := range c.blocks {
		copied := &block{owner: inside, text: slices.Clip(b.text), count: b.count, appended: b.appended}
		if b.loaded() {
			copied = inside.newBlock(cloneMembers(b.nodes))
		}
		if copied.count > 0 {
			inside.blocks = append(inside.blocks, copied)
			inside.count += copied.count
		}
	}
	return clone
}

func cloneMembers(members []*Node) []*Node {
	clones := make([]*Node, 0, len(members))
	for _, member := range members {
		if !member.has(invisible) {
			clone := member.cloneSharingText()
			clone.setHead(member.head(), member.has(escapedKey))
			clones = append(clones, clone)
		}
	}
	return clones
}
