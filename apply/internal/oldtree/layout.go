package oldtree

import (
	"slices"
	"strings"

	"github.com/stateup/stateup/apply/internal/syntax"
)

// layOut writes n in a style, depth levels in. Scalars keep their spelling.
func (w *writer) layOut(n *Node, style *Style, depth int) {
	switch {
	case n.grown != nil:
		w.write(n.grown.String())
		w.write(`"`)
	case n.raw == "":
		w.settle()
		w.buffer = n.Number().Append(w.buffer)
	case !n.Is(Container):
		w.write(n.raw)
	case w.sortKeys && (n.inside != nil || strings.IndexByte(n.raw, '{') >= 0):
		w.layOutMembers(n, sortedBlocks(n), style, depth)
	case n.asRead():
		w.layOutText(n.raw, style, depth)
	default:
		w.layOutMembers(n, n.inside.blocks, style, depth)
	}
}

// sortedBlocks returns all of n's members, an object's by key, as one block.
// What it has to parse is not kept, so that memory follows the depth and not
// the size. Repeated keys stay in order, so the last still counts.
func sortedBlocks(n *Node) []*block {
	c := n.inside
	if c == nil {
		c = New(n.raw).open()
	}
	members := make([]*Node, 0, c.count)
	for _, b := range c.blocks {
		copied := *b
		members = append(members, copied.load()...)
	}
	if c.isObject {
		slices.SortStableFunc(members, func(a, b *Node) int { return strings.Compare(a.key, b.key) })
	}
	return []*block{{nodes: members}}
}

func (w *writer) layOutMembers(n *Node, blocks []*block, style *Style, depth int) {
	w.write(n.raw[:1])
	written := false
	separate := func() {
		w.settle()
		if written {
			w.buffer = style.appendComma(w.buffer, depth+1)
		} else {
			w.buffer, written = style.appendBreak(w.buffer, depth+1), true
		}
	}
	for _, b := range blocks {
		if !b.loaded() && !w.full() {
			separate()
			w.layOutText(b.text[len(gapOf(b.text)):], style, depth+1)
		}
		for _, member := range b.nodes {
			if w.full() {
				return
			}
			if n.inside != nil && member == n.inside.hidden && !w.showHidden {
				continue
			}
			if separate(); n.kind == Object {
				w.label(member, style)
			}
			w.layOut(member, style, depth+1)
		}
	}
	if w.settle(); written {
		w.buffer = style.appendBreak(w.buffer, depth)
	}
	w.write(n.raw[len(n.raw)-1:])
}

// layOutText writes checked text, a value or a run of members, with new white space.
func (w *writer) layOutText(text string, style *Style, depth int) {
	if *style == Compact && len(text) < w.limit && !holdsAnyByte(text, " \n\t\r") {
		w.write(text)
		return
	}
	w.settle()
	for at := 0; at < len(text) && !w.full(); {
		var token string
		switch token, at = syntax.Token(text, at); token[0] {
		case '{', '[':
			w.buffer = append(w.buffer, token[0])
			if next := syntax.SkipSpace(text, at); text[next] == '}' || text[next] == ']' {
				w.buffer, at = append(w.buffer, text[next]), next+1
			} else {
				depth++
				w.buffer = style.appendBreak(w.buffer, depth)
			}
		case '}', ']':
			depth--
			w.buffer = append(style.appendBreak(w.buffer, depth), token[0])
		case ',':
			w.buffer = style.appendComma(w.buffer, depth)
		case ':':
			w.buffer = append(w.buffer, style.colon...)
		default:
			w.add(token)
		}
		w.spill()
	}
}

func (s *Style) appendComma(dst []byte, depth int) []byte {
	if s.newline == "" {
		return append(dst, s.comma...)
	}
	return s.appendBreak(append(dst, ','), depth)
}

func (s *Style) appendBreak(dst []byte, depth int) []byte {
	if s.newline == "" {
		return dst
	}
	dst = append(append(dst, s.newline...), s.indent...)
	for range depth {
		dst = append(dst, s.unit...)
	}
	return dst
}
