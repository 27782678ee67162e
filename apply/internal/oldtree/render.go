package oldtree

import (
	"bytes"
	"cmp"
	"math"
	"strings"

	"github.com/stateup/stateup/apply/internal/syntax"
)

// Layout says how a document is written. The zero Layout keeps the file's own.
type Layout struct {
	Style    Style // if not zero, for everything
	SortKeys bool
}

// Render writes the document, hidden member included, and reports whether it
// fits in limit bytes. The pieces alias the texts that the tree came from.
func (d *Document) Render(layout Layout, limit int) (pieces [][]byte, whole bool) {
	w := writer{output: output{limit: limit, source: d.text}, sortKeys: layout.SortKeys, showHidden: true}
	switch style := cmp.Or(layout.Style, d.Style()); {
	case layout != Layout{} || d.Root.revision > 0 && d.wasEmpty():
		style.indent = ""
		w.layOut(d.Root, &style, 0)
		w.write(cmp.Or(style.newline, "\n"))
	default:
		w.write(d.before)
		w.keep(d.Root, &style)
		w.write(d.after)
	}
	return w.finish()
}

func (d *Document) wasEmpty() bool {
	value := d.text[len(d.before) : len(d.text)-len(d.after)]
	return value[0] == '{' && isEmptyContainer(value)
}

// Render writes n's visible value in a style. It stops soon after limit bytes,
// and reports whether it wrote everything.
func (n *Node) Render(style Style, limit int) (pieces [][]byte, whole bool) {
	w := writer{output: output{limit: limit}}
	w.layOut(n, &style, 0)
	return w.finish()
}

// String returns n's visible value on one line, in memory of its own.
func (n *Node) String() string {
	pieces, _ := n.Render(Compact, math.MaxInt)
	return syntax.AsString(bytes.Join(pieces, nil))
}

type writer struct {
	output
	sortKeys, showHidden bool
}

// keep writes n as it was read, with its changes laid out to match.
func (w *writer) keep(n *Node, style *Style) {
	c := n.inside
	switch {
	case !n.foreign && n.raw != "" && n.grown == nil && (c == nil || !c.edited):
		w.write(n.raw)
		return
	case n.foreign || c == nil || c.count == 0 || isEmptyContainer(n.raw):
		w.layOut(n, style, 0)
		return
	}
	spacing := spacingOf(n, *style)
	w.write(n.raw[:1])
	first := true
	// separate writes the gap before a member, and returns the rest of its text.
	separate := func(text string) string {
		gap := gapOf(text)
		switch {
		case first:
			w.write(spacing.opening)
		case strings.IndexByte(gap, ',') >= 0:
			w.write(gap)
		default:
			w.write(spacing.separator)
		}
		first = false
		return text[len(gap):]
	}
	for _, b := range c.blocks {
		if !b.loaded() {
			w.write(separate(b.text))
		}
		b.warm()
		for _, member := range b.nodes {
			if w.full() {
				return
			}
			if label := separate(member.head); label != "" && label[len(label)-1] != '"' {
				w.write(label)
			} else if c.isObject {
				w.label(member, &spacing.members)
			}
			w.keep(member, &spacing.members)
		}
	}
	w.write(spacing.closing)
	w.write(n.raw[len(n.raw)-1:])
}

func (w *writer) label(member *Node, style *Style) {
	quoted := quotedKey(member.head)
	if quoted == "" {
		quoted = syntax.Quote(member.key)
	}
	w.write(quoted)
	w.write(style.colon)
}
