package apply

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	tree "github.com/stateup/stateup/apply/internal/oldtree"
	"github.com/stateup/stateup/apply/internal/syntax"
)

// parser checks part of a source and lays its documents out as members, in one pass.
type parser struct {
	source     *source
	templates  map[int]string // what the keys at these offsets were before filling
	decoder    *jsontext.Decoder
	base, end  int // the decoder's first and last offsets in the source
	hasEscapes bool

	documents []Document
	used      int    // the offset past the last whole document
	resume    string // stands for the text up to used, if that is inside a top-level list

	current Document // the one being parsed
	slab    []member // where finished documents go
}

func newParser(s *source, templates map[int]string, resume string, from, to int) *parser {
	p := &parser{source: s, templates: templates, base: from - len(resume), end: to, used: from, resume: resume}
	p.decoder, p.current.source = syntax.NewDecoder(resume, s.text[from:to]), s
	p.hasEscapes = strings.IndexByte(s.text[from:to], '\\') >= 0
	// Most sources have a document on each line.
	p.documents = make([]Document, 0, min(strings.Count(s.text[from:to], "\n{")+1, (to-from)/16))
	return p
}

func (p *parser) offset() int { return p.base + int(p.decoder.InputOffset()) }

func (p *parser) run() *syntax.Problem {
	if err := p.parseAll(p.source.format == Update); err != nil {
		return syntax.Diagnose(p.source.text[:p.end], p.base, err, MaxUpdateDepth)
	}
	p.used = p.end
	return nil
}

// parseAll parses to the end. With unwrap, a top-level list holds documents.
func (p *parser) parseAll(unwrap bool) error {
	for ; ; p.used = p.offset() {
		kind := p.decoder.PeekKind()
		opens := unwrap && kind == '[' && p.resume == "" && p.source.text[syntax.SkipSpace(p.source.text, p.offset())] == '['
		if !opens && kind != ']' && kind != 0 {
			if err := p.document(kind); err != nil {
				return err
			}
			if p.resume != "" {
				p.resume = "[{}"
			}
			continue
		}
		if _, err := p.decoder.ReadToken(); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if p.resume = ""; opens {
			p.resume = "["
		}
	}
}

func (p *parser) document(kind jsontext.Kind) error {
	p.current.members = append(p.current.members[:0], member{})
	var err error
	if p.source.format == JSONPatch {
		err = p.operations(kind)
	} else {
		err = p.value(0, 1, true)
	}
	if err != nil {
		return err
	}
	if first := p.current.members[0]; first.holds&isObject == 0 && p.source.format != JSONPatch {
		start, value := int(first.start), tree.New(p.current.value(0))
		if p.source.format == Update {
			return &syntax.Problem{Offset: start, Cause: "an update " + needs("to be an object", value).Error() + notAnObjectHint(value)}
		}
		if value.Is(tree.List) && !slices.ContainsFunc(value.Members(), func(n *tree.Node) bool { return !n.Is(tree.Object) }) {
			list := newParser(p.source, p.templates, "", start, int(first.end))
			err := list.parseAll(true)
			p.documents = append(p.documents, list.documents...)
			return err
		}
	}
	members := p.current.members
	if len(members) > cap(p.slab)-len(p.slab) {
		p.slab = make([]member, 0, max(len(members), min(4*cap(p.slab), 1<<16)))
	}
	p.slab = append(p.slab, members...)
	p.documents = append(p.documents, Document{p.source, p.slab[len(p.slab)-len(members):]})
	return nil
}

func notAnObjectHint(value *tree.Node) string {
	if value.Is(tree.String) && strings.HasPrefix(value.Text(), "{") {
		return "; the JSON was quoted twice"
	}
	return ""
}

// value parses the value of member i, which lies depth levels in. With
// descend, the members of an object are parsed too.
func (p *parser) value(i, depth int, descend bool) error {
	if descend && p.decoder.PeekKind() == '{' {
		return p.object(i, depth)
	}
	raw, err := p.decoder.ReadValue()
	if err != nil {
		return err
	}
	end := p.offset()
	p.finish(i, end-len(raw), 0)
	if (raw[0] == '[' || raw[0] == '{') && syntax.DeeperThan(p.current.value(i), MaxUpdateDepth-depth+1) {
		return syntax.TooDeep(end-len(raw), MaxUpdateDepth)
	}
	return nil
}

func (p *parser) object(i, depth int) error {
	if _, err := p.decoder.ReadToken(); err != nil {
		return err
	}
	start, holds := p.offset()-1, isObject
	if depth > MaxUpdateDepth {
		return syntax.TooDeep(start, MaxUpdateDepth)
	}
	for p.decoder.PeekKind() != '}' {
		added, err := p.member(depth + 1)
		if err != nil {
			return err
		}
		holds |= added
	}
	if _, err := p.decoder.ReadToken(); err != nil {
		return err
	}
	p.finish(i, start, holds)
	if holds&holdsCommand == 0 && len(p.current.members) > i+1 && p.source.format == Update {
		return p.checkQuoting(i)
	}
	return nil
}

// finish completes member i, whose value runs from start to the last token read.
func (p *parser) finish(i, start int, holds holdings) {
	m := &p.current.members[i]
	if m.keyLength == 0 {
		m.start = uint32(start)
	}
	m.end, m.size, m.holds = uint32(p.offset()), uint32(len(p.current.members)-i), holds
}

// member parses a key and its value, and returns what they add to their object's holdings.
func (p *parser) member(depth int) (holdings, error) {
	quoted, err := p.decoder.ReadValue()
	if err != nil {
		return 0, err
	}
	i, end := len(p.current.members), p.offset()
	p.current.members = append(p.current.members, member{})
	m := &p.current.members[i]
	m.start, m.keyLength = uint32(end-len(quoted)), uint8(min(len(quoted), awkwardKey))
	if p.hasEscapes && bytes.IndexByte(quoted, '\\') >= 0 {
		m.keyLength = awkwardKey
	}
	meaning := keyMeaning{descend: p.source.format != JSONPatch}
	if p.source.format == Update && (quoted[1] == '$' || quoted[1] == '\\') {
		meaning = classify(p.writtenKey(i))
	}
	if err := p.value(i, depth, meaning.descend); err != nil {
		return 0, err
	}
	m = &p.current.members[i] // they may have moved
	if m.role, m.command = meaning.role, meaning.command; meaning.plainIfItHoldsCommand && m.holds&holdsCommand != 0 {
		m.role = rolePlain
	}
	switch {
	case m.role.isCondition():
		return holdsCommand | holdsCondition, nil
	case m.role == roleCommand && commands[m.command].phase != inOrder:
		return holdsCommand | holdsWrite | holdsReordered, nil
	case !m.role.isPlain():
		return holdsCommand | holdsWrite, nil
	case m.holds&holdsCommand == 0:
		return holdsWrite, nil
	}
	return m.holds &^ holdsReordered, nil
}

// writtenKey returns a key as its author wrote it. Only that decides its
// meaning, so what a variable filled in is always data.
func (p *parser) writtenKey(i int) string {
	if template, ok := p.templates[int(p.current.members[i].start)]; ok {
		return template
	}
	return p.current.key(i)
}

// checkQuoting refuses plain data whose keys are all commands that lost their start.
func (p *parser) checkQuoting(i int) error {
	for child := range p.current.children(i) {
		if !p.current.members[child].role.isPlain() || lostCommand(p.writtenKey(child)) == "" {
			return nil
		}
	}
	const cause = "%s looks like a command, such as %s, that lost its start; a shell expands $ inside double quotes, " +
		"so put the update in single quotes (to store this key as data, use $value.set)"
	return &syntax.Problem{
		Offset: int(p.current.members[i+1].start),
		Cause:  fmt.Sprintf(cause, p.current.quotedKey(i+1), lostCommand(p.writtenKey(i+1))),
	}
}
