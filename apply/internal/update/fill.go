package update

import (
	"slices"
	"strings"

	"github.com/stateup/stateup/apply/internal/keypath"
	"github.com/stateup/stateup/apply/internal/limit"
	"github.com/stateup/stateup/apply/internal/syntax"
	"github.com/stateup/stateup/apply/internal/tree"
)

// builder gathers documents.
type builder struct {
	outliner
	documents []Document

	// text is where filled documents go. It is only ever appended to, for states may alias it.
	text       []byte
	filledSize int
	shifts     []int // while filling: by how much the text has grown, before each hole and after the last
}

// reset forgets the documents, and reuses the memory of their outlines.
func (b *builder) reset() {
	b.documents = b.documents[:0]
	b.slab = b.slab[:0]
	b.filledSize = 0
}

func (part *holePart) valueIn(record []tree.Value) tree.Value {
	if part.value.Kind() != tree.Missing {
		return part.value
	}
	return record[part.field]
}

// fill adds the documents that p becomes with a record's fields. Most often that
// only moves offsets; where a value changes the shape, the text is outlined anew.
func (b *builder) fill(p *pattern, record []tree.Value) *syntax.Problem {
	if problem := b.reserveText(p, record); problem != nil {
		return problem
	}
	template := p.document.text
	start, copied := len(b.text), 0
	keepsShape := p.document.format != JSONPatch && !p.document.hasMisplacedCommand && template[0] == '{'
	b.shifts = append(b.shifts[:0], 0)
	for i := range p.holes {
		h := &p.holes[i]
		b.text = append(b.text, template[copied:h.start]...)
		if !b.fillHole(p, h, record) {
			keepsShape = false
		}
		copied = h.end
		b.shifts = append(b.shifts, len(b.text)-start-copied)
	}
	b.text = append(b.text, template[copied:]...)
	text := syntax.AsString(b.text[start:])
	if !keepsShape {
		return b.outlineFilled(p, text)
	}
	b.documents = append(b.documents, p.document)
	b.shiftOutline(p, &b.documents[len(b.documents)-1], text)
	return nil
}

func (b *builder) reserveText(p *pattern, record []tree.Value) *syntax.Problem {
	size := len(p.document.text)
	for i := range p.holes {
		for j := range p.holes[i].parts {
			size += p.holes[i].parts[j].valueIn(record).Size()
			if size > limit.MaxSize-b.filledSize {
				return &syntax.Problem{Cause: "with its placeholders filled, the update is " + limit.ErrTooLarge.Error()}
			}
		}
	}
	b.filledSize += size
	if size > cap(b.text)-len(b.text) {
		const maxChunk = 32 << 10
		b.text = make([]byte, 0, max(size, min(4*cap(b.text), maxChunk)))
	}
	return nil
}

// fillHole appends a hole's text, and reports whether the outline still fits it.
func (b *builder) fillHole(p *pattern, h *hole, record []tree.Value) (keepsShape bool) {
	if h.kind >= wholeValue {
		value := h.parts[0].valueIn(record)
		isLabel := h.member == int(p.document.label)
		if !value.Is(tree.Container) {
			b.text = append(b.text, value.JSON()...)
			return !isLabel || value.Is(tree.String)
		}
		text := value.String()
		if h.kind == wholeUpdate && p.document.format == Update {
			b.text = appendAsData(b.text, text, h.member == 0)
		} else {
			b.text = append(b.text, text...)
		}
		merges := h.kind == wholeUpdate && value.Is(tree.Object)
		return !isLabel && !merges && !syntax.DeeperThan(text, p.room)
	}
	start := len(b.text)
	for i := range h.parts {
		b.text = append(b.text, h.parts[i].text...)
		b.text = appendInString(b.text, h.parts[i].valueIn(record), h.kind == inPointer)
	}
	b.text = append(b.text, h.tail...)
	isPlain := p.document.members[h.member].role == Plain
	if h.kind == inPlainKey && p.document.format == Update && isPlain && startsWithDollar(syntax.AsString(b.text[start:])) {
		b.text = slices.Insert(b.text, start+1, '$')
		return false
	}
	return true
}

func startsWithDollar(quoted string) bool {
	return quoted[1] == '$' || strings.HasPrefix(quoted[1:], `\u0024`)
}

// appendInString appends a string's text, or any other value's JSON, as part of a string.
func appendInString(dst []byte, value tree.Value, isPointer bool) []byte {
	var text string
	switch {
	case !value.Is(tree.String):
		text = value.String()
	case isPointer:
		text = value.Text()
	default:
		quoted := value.JSON()
		return append(dst, quoted[1:len(quoted)-1]...)
	}
	if isPointer {
		text = keypath.EscapePointerKey(text)
	}
	return syntax.AppendEscaped(dst, text)
}

// appendAsData appends a value on one line with the $ doubled in each key that
// could be a command: those outside lists. A top-level list holds documents.
func appendAsData(dst []byte, text string, isTopLevel bool) []byte {
	lists := 0
	if isTopLevel && text[0] == '[' {
		lists = -1
	}
	for at, token := range syntax.Tokens(text) {
		switch {
		case token == "[":
			lists++
		case token == "]":
			lists--
		case lists == 0 && token[0] == '"' && startsWithDollar(token) && syntax.IsKey(text, at+len(token)):
			dst = append(dst, `"$`...)
			token = token[1:]
		}
		dst = append(dst, token...)
	}
	return dst
}

// shiftOutline gives d the filled text, and p's outline moved to fit that.
func (b *builder) shiftOutline(p *pattern, d *Document, text string) {
	b.reserve(len(p.document.members))
	first := len(b.slab)
	b.slab = append(b.slab, p.document.members...)
	d.text, d.members = text, b.slab[first:]
	for i := range d.members {
		d.members[i].start += uint32(b.shifts[p.holesBefore[i][0]])
		d.members[i].end += uint32(b.shifts[p.holesBefore[i][1]])
	}
	for i := range p.holes {
		if h := &p.holes[i]; h.kind == inPlainKey {
			m := &d.members[h.member]
			end, hasEscapes := syntax.KeyEnd(text, int(m.start))
			m.keyLength = keyLength(end-int(m.start), hasEscapes)
		}
	}
}

// outlineFilled adds the documents in filled text. A problem is placed at the template's start.
func (b *builder) outlineFilled(p *pattern, text string) *syntax.Problem {
	typed := b.options
	defer func() { b.options = typed }()
	b.options.Trusted = true
	b.options.CheckLiterals = p.document.hasMisplacedCommand
	add := func(text string) *syntax.Problem {
		d, problem := b.outline(text)
		if problem == nil {
			problem = checkShape(&d)
		}
		if problem != nil {
			return &syntax.Problem{Cause: problem.Cause}
		}
		d.source, d.line = p.document.source, p.document.line
		b.documents = append(b.documents, d)
		return nil
	}
	if !holdsDocuments(text, typed.Format) {
		return add(text)
	}
	for _, element := range elements(text) {
		if problem := add(element); problem != nil {
			return problem
		}
	}
	return nil
}
