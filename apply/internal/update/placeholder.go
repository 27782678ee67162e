package update

import (
	"errors"
	"fmt"
	"math"
	"sort"
	"strings"

	"github.com/stateup/stateup/apply/internal/keypath"
	"github.com/stateup/stateup/apply/internal/syntax"
	"github.com/stateup/stateup/apply/internal/tree"
)

// Variables fill the placeholders, written {{name}}, in keys and strings. What
// they fill in is always data: never a command, a path or another placeholder.
type Variables map[string]tree.Value

// IsVariableName reports whether name is letters, digits, _ and -, in ASCII.
func IsVariableName(name string) bool {
	for i := range len(name) {
		if c := name[i]; !syntax.IsLetter(c) && (c < '0' || c > '9') && c != '_' && c != '-' {
			return false
		}
	}
	return name != ""
}

// cutPlaceholder finds the first {{name}} in text whose name isName accepts.
func cutPlaceholder(text string, isName func(string) bool) (before, name, after string, found bool) {
	for at := 0; ; at++ {
		next := strings.Index(text[at:], "{{")
		if next < 0 {
			return text, "", "", false
		}
		at += next
		if name := keypath.PlaceholderAt(text[at:]); name != "" && isName(name) {
			return text[:at], name, text[at+len("{{}}")+len(name):], true
		}
	}
}

// Fill fills the placeholders in plain text.
func (v Variables) Fill(text string) (string, error) {
	var filled strings.Builder
	for len(v) > 0 {
		before, name, after, found := cutPlaceholder(text, IsVariableName)
		if !found {
			break
		}
		value, ok := v[name]
		if !ok {
			return "", errors.New(noValue(name))
		}
		filled.WriteString(before)
		filled.WriteString(syntax.Unescape(string(appendInString(nil, value, false)), math.MaxInt))
		text = after
	}
	return filled.String() + text, nil
}

func noValue(name string) string {
	const cause = "{{%[1]s}} has no value; give it one with --arg %[1]s=TEXT, or keep it as it is with --arg '%[1]s={{%[1]s}}'"
	return fmt.Sprintf(cause, syntax.Clip(name))
}

// pattern is a document with placeholders, ready to be filled again and again.
type pattern struct {
	document Document
	holes    []hole
	// For each member, how many holes end at or before its start, and its end.
	holesBefore [][2]int32
	// room is how deep a value may be without any risk to the limit.
	room int
}

// hole is a string, with its quotes, that has placeholders in it.
type hole struct {
	start, end int
	kind       holeKind
	member     int
	parts      []holePart
	tail       string // after the last placeholder, with the closing quote
}

type holeKind uint8

const (
	inString    holeKind = iota // a value, or any key that cannot be a command
	inPlainKey                  // of an update
	inPointer                   // of a JSON Patch
	wholeValue                  // the string is one placeholder, and becomes its value
	wholeUpdate                 // the same, where an object merges
)

// holePart is text, and then a placeholder: a variable's value, or else a field of the record.
type holePart struct {
	text  string
	value tree.Value
	field int
}

// resolver says what a name stands for. It returns false for a name that is not known.
type resolver struct {
	isName  func(string) bool
	resolve func(name string) (holePart, bool)
}

func (v Variables) resolver() resolver {
	return resolver{IsVariableName, func(name string) (holePart, bool) {
		value, ok := v[name]
		return holePart{value: value}, ok
	}}
}

// compile finds a document's placeholders. The outline tells each one's context.
func (v *Vocabulary) compile(d Document, names resolver) (*pattern, *syntax.Problem) {
	p := &pattern{document: d, room: MaxDepth - syntax.Height(d.text)}
	for i := range d.members {
		if problem := p.findHoles(Member{&p.document, i}, v, names); problem != nil {
			return nil, problem
		}
	}
	p.holesBefore = make([][2]int32, len(d.members))
	for i, m := range d.members {
		p.holesBefore[i] = [2]int32{p.holesUpTo(m.start), p.holesUpTo(m.end)}
	}
	return p, nil
}

func (p *pattern) holesUpTo(offset uint32) int32 {
	return int32(sort.Search(len(p.holes), func(i int) bool { return p.holes[i].end > int(offset) }))
}

func (p *pattern) findHoles(m Member, v *Vocabulary, names resolver) *syntax.Problem {
	format, fields := p.document.format, m.fields()
	// An unknown command is left as written, or filling it could make a real one.
	if fields.keyLength > 0 && m.Role().IsPlain() {
		if problem := p.addHole(m, int(fields.start), m.quotedKey(), inPlainKey, names); problem != nil {
			return problem
		}
	}
	text := m.valueText()
	if fields.size > 1 || !strings.Contains(text, "{{") {
		return nil
	}
	start := int(fields.end) - len(text)
	for at, token := range syntax.Tokens(text) {
		kind := wholeValue
		switch isAll := len(token) == len(text); {
		case token[0] != '"':
			continue
		case syntax.IsKey(text, at+len(token)):
			kind = inString
		case isAll && format == JSONPatch && fields.keyLength > 0 && (m.Key() == "path" || m.Key() == "from"):
			kind = inPointer
		case isAll && (m.Role().IsPlain() || m.Role() <= Condition && v.words[m.Word()].IsNested):
			kind = wholeUpdate
		}
		if problem := p.addHole(m, start+at, token, kind, names); problem != nil {
			return problem
		}
	}
	return nil
}

func (p *pattern) addHole(m Member, start int, quoted string, kind holeKind, names resolver) *syntax.Problem {
	h := hole{start: start, end: start + len(quoted), kind: kind, member: m.index, tail: quoted}
	for {
		before, name, after, found := cutPlaceholder(h.tail, names.isName)
		if !found {
			break
		}
		part, known := names.resolve(syntax.Unescape(name, len(name)))
		if !known {
			return &syntax.Problem{Offset: h.end - len(h.tail) + len(before), Cause: noValue(name)}
		}
		part.text = before
		h.parts = append(h.parts, part)
		h.tail = after
	}
	if len(h.parts) == 0 {
		return nil
	}
	if kind >= wholeValue && (len(h.parts) > 1 || h.parts[0].text != `"` || h.tail != `"`) {
		h.kind = inString
	}
	p.holes = append(p.holes, h)
	return nil
}
