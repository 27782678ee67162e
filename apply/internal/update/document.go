// Package update turns text into checked documents: updates and patches.
//
// jsontext checks a document in one call. It is then outlined as a flat slice of
// members, each key classified by a [Vocabulary] that the engine hands in.
//
// What must remain true:
//   - A document's text says all that it means. Filling a placeholder doubles the
//     $ of a key that needs it, so outside text is data however often it is parsed.
//   - Documents alias the text that they were parsed from, and never change.
package update

import (
	"iter"
	"math"
	"strings"

	"github.com/stateup/stateup/apply/internal/syntax"
	"github.com/stateup/stateup/apply/internal/tree"
)

// MaxDepth is the deepest nesting of one document.
const MaxDepth = 512

// Format is a kind of document.
type Format uint8

// The formats.
const (
	Update     Format = iota // stateup's own language
	MergePatch               // RFC 7396
	JSONPatch                // RFC 6902
	Records                  // any JSON values, to fill a Template with; they cannot be applied
)

// Document is one checked update or patch. It never changes, so it may be
// applied to many states, at once too.
type Document struct {
	text    string
	members []member // the document itself, then all that it holds, in order

	source string
	line   int    // on which it starts
	label  uint32 // the member that is its label, or 0
	format Format
	// isForRecord marks a template filled from a record, whose line stands for all of it.
	isForRecord         bool
	hasMisplacedCommand bool
}

// Format returns the kind of document.
func (d Document) Format() Format { return d.format }

// Size returns the length of the document's text.
func (d Document) Size() int { return len(d.text) }

// Start returns the document's source, and the line on which it starts.
func (d Document) Start() (source string, line int) { return d.source, d.line }

// End returns the document's source, and the line on which it ends.
func (d Document) End() (source string, line int) {
	if d.isForRecord {
		return d.source, d.line
	}
	return d.source, d.line + strings.Count(d.text, "\n")
}

// Label returns the text of the document's own label, or "".
func (d Document) Label() string {
	if d.label == 0 {
		return ""
	}
	copied := d // so that only a document with a label is moved to the heap
	return strings.Clone(Member{&copied, int(d.label)}.Value().Text())
}

// HasMisplacedCommand reports whether some member fails because a command stands
// in its literal value. To fail again, its text must be parsed with CheckLiterals.
func (d Document) HasMisplacedCommand() bool { return d.hasMisplacedCommand }

// AppendJSON appends the document on one line, with its placeholders filled.
// Parsed as Trusted, that means the same.
func (d Document) AppendJSON(dst []byte) []byte {
	if strings.IndexByte(d.text, '\n') < 0 && strings.IndexByte(d.text, '\r') < 0 {
		return append(dst, d.text...)
	}
	return append(dst, tree.Literal(d.text).String()...)
}

// member is a key and its value, as offsets into the document. A large batch has
// millions, so it is small, and has no pointers for the garbage collector.
type member struct {
	start, end uint32 // from its key, if it has one, to the end of its value
	size       uint32 // 1, plus the members inside it that were outlined
	keyLength  uint8  // with its quotes; 0 for none, or awkwardKey
	role       Role
	word       uint8 // in the vocabulary, for a command or a condition
	flags      Flags
}

// awkwardKey is the keyLength of a key that is long or has escapes.
const awkwardKey = math.MaxUint8

// Role is what a key means.
type Role uint8

// The roles.
const (
	Plain   Role = iota
	Doubled      // plain, less the first of its two $
	Command
	Condition
	UnknownCommand
	UnknownCondition
)

// IsPlain reports whether the key names a member of the state.
func (r Role) IsPlain() bool { return r <= Doubled }

// IsCondition reports whether the key is meant as a condition.
func (r Role) IsCondition() bool { return r == Condition || r == UnknownCondition }

// Flags say what a member's value is and holds: at any depth, but not inside arguments.
type Flags uint8

// The flags.
const (
	HoldsCommand   Flags = 1 << iota // conditions and unknown commands count
	HoldsCondition                   // to check before anything is written
	HoldsWrite                       // anything but conditions
	HoldsReordered                   // a command of its own that runs first or last
	IsOutlined                       // it is an object whose members are Children
	// MisplacedCommand marks a literal that would be stored with a command in it.
	MisplacedCommand
)

// Member is a key and its value in a document, or the document itself.
type Member struct {
	document *Document
	index    int
}

// Root returns a document as a member, without a key.
func Root(d *Document) Member { return Member{d, 0} }

func (m Member) fields() *member { return &m.document.members[m.index] }

// Role returns what the key means.
func (m Member) Role() Role { return m.fields().role }

// Word returns a command's or a condition's index in the vocabulary.
func (m Member) Word() int { return int(m.fields().word) }

// Has reports whether the member has any of the flags.
func (m Member) Has(flags Flags) bool { return m.fields().flags&flags != 0 }

// IsLabel reports whether the member is its document's label.
func (m Member) IsLabel() bool { return m.index == int(m.document.label) }

// Children yields the members directly in m.
func (m Member) Children() iter.Seq[Member] {
	return func(yield func(Member) bool) {
		members := m.document.members
		end := m.index + int(members[m.index].size)
		for i := m.index + 1; i < end && yield(Member{m.document, i}); {
			i += int(members[i].size)
		}
	}
}

// Value returns the member's value.
func (m Member) Value() tree.Value { return tree.Literal(m.valueText()) }

func (m Member) valueText() string {
	text := m.document.text
	return text[syntax.SkipSeparator(text, m.keyEnd()):m.fields().end]
}

func (m Member) keyEnd() int {
	f := m.fields()
	if f.keyLength == awkwardKey {
		return syntax.StringEnd(m.document.text, int(f.start))
	}
	return int(f.start) + int(f.keyLength)
}

func (m Member) quotedKey() string { return m.document.text[m.fields().start:m.keyEnd()] }

// Key returns the decoded key, less the $ that doubling added.
func (m Member) Key() string {
	f := m.fields()
	var key string
	if f.keyLength == awkwardKey {
		key = syntax.Unquote(m.quotedKey())
	} else {
		key = m.document.text[f.start+1 : f.start+uint32(f.keyLength)-1]
	}
	if f.role == Doubled {
		return key[1:]
	}
	return key
}

// Spelling returns how a new member of the state writes this key, or "" for the plainest way.
func (m Member) Spelling() string {
	switch quoted := m.quotedKey(); {
	case m.Role() != Doubled:
		return quoted
	case quoted[1] == '$':
		return `"` + quoted[2:]
	}
	return ""
}

// LineCounter finds lines by counting from the last offset that it was asked for.
type LineCounter struct {
	document      *Document
	offset, lines int
}

// Locate returns the source and line of a member.
func (c *LineCounter) Locate(m Member) (source string, line int) {
	d, offset := m.document, int(m.fields().start)
	if d.isForRecord {
		return d.source, d.line
	}
	if c.document != d {
		*c = LineCounter{document: d}
	}
	if offset < c.offset {
		c.lines -= strings.Count(d.text[offset:c.offset], "\n")
	} else {
		c.lines += strings.Count(d.text[c.offset:offset], "\n")
	}
	c.offset = offset
	return d.source, d.line + c.lines
}
