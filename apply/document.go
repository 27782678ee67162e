package apply

import (
	"iter"
	"math"
	"strings"

	"github.com/stateup/stateup/apply/internal/syntax"
)

// Document is one checked update or patch. It never changes, so it may be
// applied to many states, at once too.
type Document struct {
	source  *source
	members []member // the document itself, then all that it holds, in order
}

// End returns the document's source, and the line on which it ends.
func (d Document) End() (source string, line int) {
	return d.source.origin.Source, new(lineCounter).lineOf(d.source, int(d.members[0].end))
}

type source struct {
	origin syntax.Origin
	text   string
	format Format
}

// lineCounter finds lines by counting from the last offset that it was asked for.
type lineCounter struct {
	source        *source
	offset, lines int
}

func (c *lineCounter) lineOf(s *source, offset int) int {
	if c.source != s {
		*c = lineCounter{source: s}
	}
	if offset < c.offset {
		c.lines -= strings.Count(s.text[offset:c.offset], "\n")
	} else {
		c.lines += strings.Count(s.text[c.offset:offset], "\n")
	}
	c.offset = offset
	return s.origin.Lines + c.lines + 1
}

// member is a key and its value, as offsets into the source. A large batch has
// millions, so it is small, and has no pointers for the garbage collector.
type member struct {
	start, end uint32 // from its key, if it has one, to the end of its value
	size       uint32 // 1, plus the members inside it that were parsed
	keyLength  uint8  // with its quotes; 0 for none, or awkwardKey
	role       role
	command    uint8 // the row in commands, for roleCommand and roleCondition
	holds      holdings
}

// awkwardKey is the keyLength of a key that is long or has escapes.
const awkwardKey = math.MaxUint8

// role is what a key means.
type role uint8

const (
	rolePlain role = iota
	roleDoubled
	roleCommand
	roleCondition
	roleUnknownCommand
	roleUnknownCondition
)

func (r role) isPlain() bool     { return r <= roleDoubled }
func (r role) isCondition() bool { return r == roleCondition || r == roleUnknownCondition }

// holdings say what an update object holds, at any depth but not in arguments.
type holdings uint8

const (
	holdsCommand   holdings = 1 << iota // conditions and unknown commands count
	holdsCondition                      // to check before anything is written
	holdsWrite                          // anything but conditions
	holdsReordered                      // a command of its own that runs first or last
	isObject                            // its members were parsed
)

// children yields the indices of the members directly in member parent.
func (d *Document) children(parent int) iter.Seq[int] {
	return func(yield func(int) bool) {
		end := parent + int(d.members[parent].size)
		for i := parent + 1; i < end && yield(i); {
			i += int(d.members[i].size)
		}
	}
}

func (d *Document) value(i int) string {
	m := &d.members[i]
	return d.source.text[syntax.SkipSeparator(d.source.text, d.keyEnd(m)):m.end]
}

func (d *Document) keyEnd(m *member) int {
	if m.keyLength == awkwardKey {
		return syntax.StringEnd(d.source.text, int(m.start))
	}
	return int(m.start) + int(m.keyLength)
}

func (d *Document) quotedKey(i int) string {
	return d.source.text[d.members[i].start:d.keyEnd(&d.members[i])]
}

// key returns a member's decoded key, less the $ that doubling added.
func (d *Document) key(i int) (key string) {
	m := &d.members[i]
	if m.keyLength == awkwardKey {
		key = syntax.Unquote(d.quotedKey(i))
	} else {
		key = d.source.text[m.start+1 : m.start+uint32(m.keyLength)-1]
	}
	if m.role == roleDoubled {
		return key[1:]
	}
	return key
}

// spelling returns how a new member for this key is written, or "" for the plainest way.
func (d *Document) spelling(i int) string {
	switch quoted := d.quotedKey(i); {
	case d.members[i].role != roleDoubled:
		return quoted
	case quoted[1] == '$':
		return `"` + quoted[2:]
	}
	return ""
}
