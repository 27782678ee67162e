package tree

import (
	"cmp"
	"slices"

	"github.com/stateup/stateup/apply/internal/syntax"
)

// block is a run of neighbouring members: text until it is loaded, then nodes.
type block struct {
	owner *container
	// text runs from the end of the value before the run to the end of its last.
	// It is only ever appended to, and has no spare room unless it is our own.
	text  []byte
	nodes []*Node
	count int32
	place int32 // among the owner's blocks, while that has a tally
	// appended marks text that is elements added to a list, each after a comma.
	appended bool
}

func (b *block) loaded() bool { return len(b.text) == 0 }

func (b *block) size() int { return int(b.count) }

func (b *block) walk() walker {
	return walker{text: syntax.AsString(b.text), isObject: b.owner.isObject}
}

// load returns b's members as nodes.
func (b *block) load() []*Node {
	if b.loaded() {
		return b.nodes
	}
	memory := &b.owner.tree.memory
	const usualRecord = 4 // for an object that has not been counted
	nodes := slices.Grow(b.nodes[:0], cmp.Or(b.size(), usualRecord))
	w := b.walk()
	for w.next() {
		n := memory.newNode()
		n.block = b
		n.setText(w.valueText())
		if b.appended {
			n.flags = foreign
		} else {
			n.setHead(w.head(), w.keyHasEscapes)
		}
		nodes = append(nodes, n)
	}
	b.text, b.appended = nil, false
	b.nodes, b.count = nodes, int32(len(nodes))
	return nodes
}

// member is what reading a block gives, whichever form it is in.
type member struct {
	quotedKey string
	value     Value
	flags     flags
}

func (m member) key() string { return decodeKey(m.quotedKey, m.flags&escapedKey != 0) }

// members yields each member, invisible ones too, and reports whether it got to the end.
func (b *block) members(yield func(member) bool) bool {
	if !b.loaded() {
		w := b.walk()
		return w.members(yield)
	}
	for _, n := range b.nodes {
		if !yield(member{quotedKey(n.head()), n.Value(), n.flags}) {
			return false
		}
	}
	return true
}

func (w *walker) members(yield func(member) bool) bool {
	for w.next() {
		m := member{quotedKey: w.quotedKey(), value: w.value()}
		if w.keyHasEscapes {
			m.flags = escapedKey
		}
		if !yield(m) {
			return false
		}
	}
	return true
}
