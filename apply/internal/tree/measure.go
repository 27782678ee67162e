package tree

import (
	"math"

	"github.com/stateup/stateup/apply/internal/syntax"
)

// Size returns the length of the value's text. Where it has been edited, that
// is an estimate, made without producing the text.
func (v Value) Size() int { return v.sizeUpTo(math.MaxInt / 2) }

// sizeUpTo is Size, but may stop counting once it is past limit.
func (v Value) sizeUpTo(limit int) int {
	if text, ok := v.currentText(); ok || v.node == nil {
		return len(text)
	}
	if v.Is(String) {
		return len(v.stringBody()) + len(`""`)
	}
	c := v.node.opened()
	if c == nil {
		return 1 // a number that has not been formatted
	}
	size := len("{}")
	for _, b := range c.blocks {
		size += len(b.text)
		for _, member := range b.nodes {
			if size > limit {
				return size
			}
			if !member.has(hidden) {
				size += max(len(member.head()), len(",")) + member.Value().sizeUpTo(limit-size)
			}
		}
		if size > limit {
			break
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
func (h Heights) Of(n *Node) int {
	if !n.Is(Container) {
		return 0
	}
	c := n.opened()
	if c == nil {
		text, _ := n.currentText()
		return h.ofText(text)
	}
	height := 0
	for _, b := range c.blocks {
		height = max(height, h.ofText(syntax.AsString(b.text)))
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
