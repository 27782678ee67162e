package tree

import (
	"bytes"
	"cmp"
	"math"
	"strings"

	"github.com/stateup/stateup/apply/internal/syntax"
)

// Layout says how a tree is written. The zero Layout keeps the text's own.
// Any other lays it out anew, as plain JSON.
type Layout struct {
	Style    Style // if not zero, for everything
	SortKeys bool
}

// Render writes the tree, hidden members included, and reports whether it fits
// in limit bytes. The pieces alias the texts that the tree came from.
func (t *Tree) Render(layout Layout, limit int) (pieces [][]byte, whole bool) {
	w := writer{output: output{limit: limit}, sortKeys: layout.SortKeys, showHidden: true}
	style := cmp.Or(layout.Style, t.style())
	value := t.text[t.start:t.end]
	wasBlank := value[0] == '{' && isEmptyContainer(value) && !t.hasComments
	if layout != (Layout{}) || wasBlank && t.revision > 0 {
		style.indent = ""
		w.layOut(t.root.Value(), &style, 0)
		w.write(cmp.Or(style.newline, "\n"))
		return w.finish()
	}
	w.tree, w.source, w.original = t, t.text, t.original
	w.write(t.text[:t.start])
	w.keep(t.root, &style)
	w.write(t.text[t.end:])
	return w.finish()
}

// Render writes the value in a style, as plain JSON. It stops soon after limit
// bytes, and reports whether it wrote everything.
func (v Value) Render(style Style, limit int) (pieces [][]byte, whole bool) {
	w := writer{output: output{limit: limit}}
	w.layOut(v, &style, 0)
	return w.finish()
}

// String returns the value on one line, in memory of its own.
func (v Value) String() string {
	if v.text != "" && (!v.Is(Container) || !syntax.HasSpace(v.text)) {
		return strings.Clone(v.text)
	}
	pieces, _ := v.Render(Compact, math.MaxInt)
	return syntax.AsString(bytes.Join(pieces, nil))
}

// Preview returns the start of the value for a message, at a cost that does not follow its size.
func (v Value) Preview() string {
	switch {
	case v.text != "" && !v.Is(Container):
		return syntax.Clip(v.text)
	case v.Is(Number) && v.node.form != asText:
		return v.Number().String()
	}
	pieces, _ := v.Render(Compact, syntax.ClipLength)
	var text []byte
	for _, piece := range pieces {
		text = append(text, piece[:min(len(piece), syntax.ClipLength+1)]...)
	}
	return syntax.Clip(syntax.AsString(text))
}

type writer struct {
	output
	tree                 *Tree // set if the text's own layout is being kept
	sortKeys, showHidden bool
	// spacings has one for each container being kept, up to depth. They are used again.
	spacings []*lazySpacing
	depth    int
}

// keep writes n as it was read, with its changes laid out to match.
func (w *writer) keep(n *Node, style *Style) {
	switch {
	case n.has(commented):
		w.keepMoved(n, *style, style.indent)
	case n.has(foreign) || n.form != asText && n.form != asContainer:
		w.layOutNew(n, style)
	default:
		w.keepText(n, style)
	}
}

func (w *writer) keepText(n *Node, style *Style) {
	switch c := n.opened(); {
	case c == nil:
		text, _ := n.currentText()
		w.write(text)
	case !c.edited:
		w.write(c.text)
	case c.comments != nil:
		w.keepWithComments(c, style)
	case c.count == 0 || isEmptyContainer(c.text):
		w.layOut(n.Value(), style, 0)
	default:
		spaces := w.enter(c, style)
		w.write(c.text[:1])
		for i, b := range c.blocks {
			w.keepMembers(b, spaces, i == 0)
		}
		w.depth--
		w.write(string(c.closingGap()))
		w.write(c.text[len(c.text)-1:])
	}
}

// layOutNew writes a value that is not the one that was read.
func (w *writer) layOutNew(n *Node, style *Style) {
	if n.has(onOneLine) && isFlat(n.Value()) {
		style = new(style.onOneLine())
	}
	w.layOut(n.Value(), style, 0)
}

// isFlat reports whether v is a list of scalars only.
func isFlat(v Value) bool {
	if !v.Is(List) {
		return false
	}
	for m := range v.allMembers {
		if m.value.Is(Container) {
			return false
		}
	}
	return true
}

// lazySpacing works a container's spacing out when it is first needed, which for
// a record whose numbers changed is never.
type lazySpacing struct {
	container *container
	outer     *Style // nil once known is set
	known     spacing
}

func (w *writer) enter(c *container, outer *Style) *lazySpacing {
	if w.depth == len(w.spacings) {
		w.spacings = append(w.spacings, new(lazySpacing))
	}
	spaces := w.spacings[w.depth]
	spaces.container, spaces.outer = c, outer
	w.depth++
	return spaces
}

func (l *lazySpacing) get() *spacing {
	if l.outer != nil {
		l.known = l.container.spacing(*l.outer)
		l.outer = nil
	}
	return &l.known
}

// keepMembers writes a block's members, each after its gap.
func (w *writer) keepMembers(b *block, spaces *lazySpacing, isFirst bool) {
	if b.appended {
		members := b.walk()
		for ; members.next() && !w.full(); isFirst = false {
			w.keepHead("", spaces, isFirst)
			w.layOut(Value{text: members.valueText()}, &spaces.get().members, 0)
		}
	} else if !b.loaded() {
		w.keepHead(syntax.AsString(b.text), spaces, isFirst)
	}
	if len(b.nodes) > smallObject {
		b.warm()
	}
	for i, member := range b.nodes {
		if w.full() {
			return
		}
		head := member.head()
		w.keepHead(head, spaces, isFirst && i == 0)
		if strings.HasSuffix(head, `"`) { // a new member has no colon yet
			w.writeNew(spaces.get().members.colon)
		}
		switch {
		case member.Is(Container):
			w.keep(member, &spaces.get().members)
		case member.form == asText:
			text, _ := member.currentText()
			w.write(text)
		default:
			w.layOut(Value{node: member}, &Compact, 0)
		}
	}
}

// keepHead writes text that starts at a member's gap, with the gap that fits its place now.
func (w *writer) keepHead(text string, spaces *lazySpacing, isFirst bool) {
	if !isFirst && strings.HasPrefix(text, ",") { // nearly always
		w.write(text)
		return
	}
	own := gapAt(text)
	switch {
	case isFirst:
		w.write(string(spaces.container.openingGap()))
	case own != "" && own.hasComma():
		w.write(string(own))
	default:
		w.writeNew(string(spaces.get().separator))
	}
	w.write(text[len(own):])
}
