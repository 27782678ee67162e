package tree

import (
	"bytes"
	"slices"
	"strings"

	"github.com/stateup/stateup/apply/internal/syntax"
)

// layOut writes v in a style, depth levels in. Scalars keep their spelling.
func (w *writer) layOut(v Value, style *Style, depth int) {
	text, isText := v.currentText()
	switch kind := v.Kind(); {
	case kind&Container == 0 && isText:
		w.write(text)
	case kind == Number:
		w.settle()
		w.buffer = v.Number().Append(w.buffer)
		w.spill()
	case kind == String:
		w.writeNew(`"`)
		w.write(v.stringBody())
		w.writeNew(`"`)
	case w.sortKeys && (v.node != nil || strings.Contains(text, "{")):
		w.layOutSorted(v, style, depth)
	case isText:
		w.layOutText(text, style, depth)
	case kind == List && w.mayJoinLists(style) && v.sizeUpTo(4*lineWidth) <= 4*lineWidth && isFlat(v):
		w.layOutText(v.String(), style, depth) // which knows whether it fits
	default:
		w.layOutBlocks(v.node.opened(), style, depth)
	}
}

// memberWriter writes the punctuation of one container.
type memberWriter struct {
	*writer
	style    *Style
	depth    int
	brackets string
	started  bool
}

func (w *writer) openContainer(kind Kind, style *Style, depth int) memberWriter {
	m := memberWriter{writer: w, style: style, depth: depth, brackets: "[]"}
	if kind == Object {
		m.brackets = "{}"
	}
	w.writeNew(m.brackets[:1])
	return m
}

// next writes what comes before a member's value. quotedKey is empty in a list.
func (m *memberWriter) next(quotedKey string) {
	m.settle()
	if m.started {
		m.buffer = m.style.appendComma(m.buffer, m.depth+1)
	} else {
		m.buffer = m.style.appendInside(m.buffer, m.brackets[0], m.depth+1)
	}
	m.started = true
	if quotedKey != "" {
		m.add(quotedKey)
		m.writeNew(m.style.colon)
	}
}

func (m *memberWriter) close() {
	m.settle()
	if m.started {
		m.buffer = m.style.appendInside(m.buffer, m.brackets[0], m.depth)
	}
	m.writeNew(m.brackets[1:])
}

func (w *writer) layOutBlocks(c *container, style *Style, depth int) {
	members := w.openContainer(c.node.kind, style, depth)
	for _, b := range c.blocks {
		if w.full() {
			return
		}
		if text := syntax.AsString(b.text); text != "" {
			members.next("")
			w.layOutText(text[len(gapAt(text)):], style, depth+1)
		}
		for _, member := range b.nodes {
			if w.full() {
				return
			}
			if member.has(hidden) && !w.showHidden {
				continue
			}
			members.next(quotedKey(member.head()))
			if member.has(commented) && w.tree != nil {
				w.keepMoved(member, *style, style.indent+strings.Repeat(style.unit, depth+1))
			} else {
				w.layOut(member.Value(), style, depth+1)
			}
		}
	}
	members.close()
}

// layOutSorted writes an object's members by key. Repeated keys stay in order,
// so the last still counts.
func (w *writer) layOutSorted(v Value, style *Style, depth int) {
	type keyed struct {
		key string
		member
	}
	out := w.openContainer(v.Kind(), style, depth)
	var sorted []keyed
	for m := range v.allMembers {
		if v.Is(Object) {
			sorted = append(sorted, keyed{m.key(), m})
		} else if !w.full() {
			out.next("")
			w.layOut(m.value, style, depth+1)
		}
	}
	slices.SortStableFunc(sorted, func(a, b keyed) int { return strings.Compare(a.key, b.key) })
	for _, m := range sorted {
		if !w.full() {
			out.next(m.quotedKey)
			w.layOut(m.value, style, depth+1)
		}
	}
	out.close()
}

// layOutText writes checked text, a value or a run of members, with new white space.
func (w *writer) layOutText(text string, style *Style, depth int) {
	if style.isCompact() && len(text) < w.limit && !syntax.HasSpace(text) {
		w.write(text)
		return
	}
	w.settle()
	for at := 0; at < len(text) && !w.full(); {
		token, end := syntax.Token(text, at)
		switch bracket := token[0]; bracket {
		case '{', '[':
			if next := syntax.SkipSpace(text, end); text[next] == '}' || text[next] == ']' {
				w.buffer = append(w.buffer, bracket, text[next])
				end = next + 1
			} else if listEnd := w.shortListEnd(text, end-1, style); listEnd >= 0 {
				w.layOutText(text[end-1:listEnd], new(style.onOneLine()), depth)
				end = listEnd
			} else {
				depth++
				w.buffer = style.appendInside(append(w.buffer, bracket), bracket, depth)
			}
		case '}', ']':
			depth--
			w.buffer = append(style.appendInside(w.buffer, bracket, depth), bracket)
		case ',':
			w.buffer = style.appendComma(w.buffer, depth)
		case ':':
			w.buffer = append(w.buffer, style.colon...)
		default:
			w.add(token)
		}
		w.settle()
		w.spill()
		at = end
	}
}

// mayJoinLists reports whether short lists go on one line in a style that has many.
func (w *writer) mayJoinLists(style *Style) bool {
	return w.tree != nil && style.newline != "" && w.tree.keepsShortListsOnALine()
}

// shortListEnd returns the end of the container at at if it is a list to put on one line, or else -1.
func (w *writer) shortListEnd(text string, at int, style *Style) int {
	if text[at] != '[' || !w.mayJoinLists(style) {
		return -1
	}
	end, _ := flatList(text, at, lineWidth-w.column()-len(","), style)
	return end
}

// column returns how far the current line has got, up to lineWidth. The output must be settled.
func (w *writer) column() int {
	column := 0
	for i := len(w.pieces); i >= 0 && column < lineWidth; i-- {
		piece := w.buffer
		if i < len(w.pieces) {
			piece = w.pieces[i]
		}
		piece = piece[max(0, len(piece)-lineWidth):]
		lineEnd := bytes.LastIndexAny(piece, "\r\n")
		column += len(piece) - lineEnd - 1
		if lineEnd >= 0 {
			break
		}
	}
	return column
}

func (s *Style) isCompact() bool {
	return s.newline == "" && s.comma == "," && s.colon == ":" && s.objectPadding == "" && s.listPadding == ""
}

func (s *Style) appendComma(dst []byte, depth int) []byte {
	if s.newline == "" {
		return append(dst, s.comma...)
	}
	return s.appendLineStart(append(dst, ','), depth)
}

// appendInside writes the gap on the inner side of a bracket.
func (s *Style) appendInside(dst []byte, bracket byte, depth int) []byte {
	switch {
	case s.newline != "":
		return s.appendLineStart(dst, depth)
	case bracket == '{' || bracket == '}':
		return append(dst, s.objectPadding...)
	}
	return append(dst, s.listPadding...)
}

func (s *Style) appendLineStart(dst []byte, depth int) []byte {
	dst = append(dst, s.newline...)
	dst = append(dst, s.indent...)
	for range depth {
		dst = append(dst, s.unit...)
	}
	return dst
}
