// Package oldtree edits JSON text as a tree that is opened only where it is used.
//
// One pass checks the text and cuts each large container into blocks of
// members. A block is parsed into nodes when something in it is needed, and
// writing copies every untouched block as it stands. Nodes alias the texts
// that they came from, which must not change while the tree is in use.
package oldtree

import (
	"strings"

	"github.com/stateup/stateup/apply/internal/number"
	"github.com/stateup/stateup/apply/internal/syntax"
)

// Kind is the type of a value. Kinds combine with | into sets.
type Kind uint8

// The kinds. Missing is that of a nil *Node.
const (
	Missing Kind = 0
	Null    Kind = 1 << iota
	Bool
	Number
	String
	List
	Object

	Container = List | Object
	Any       = Null | Bool | Number | String | Container
)

// Node is a value and its place in a container. A member keeps its Node
// whatever is written to it, so a *Node identifies the member.
type Node struct {
	// What every change needs comes first, to share a cache line.
	block    *block     // nil for a root, and once removed
	inside   *container // once opened
	bits     uint64     // with form: the number, once parsed
	revision uint32     // counts changes at or below this node
	form     number.Form
	kind     Kind
	foreign  bool // raw came from elsewhere, so its white space is not kept
	pending  bool // listed in its container's watch

	// raw is the value's text when it was read or last replaced. It is empty
	// for a computed number, and out of date for a container that was edited.
	raw   string
	grown *strings.Builder // a string that was appended to, less its closing quote
	// head is the text between the previous value and this one: separator, key
	// and colon. A new member has only its quoted key, or nothing.
	head string
	key  string
}

// Literal returns a node for the checked text of one value.
func Literal(raw string) Node { return Node{raw: raw, kind: kindOf(raw), foreign: true} }

// New is Literal on the heap.
func New(raw string) *Node { return new(Literal(raw)) }

func kindOf(raw string) Kind {
	switch raw[0] {
	case '{':
		return Object
	case '[':
		return List
	case '"':
		return String
	case 't', 'f':
		return Bool
	case 'n':
		return Null
	}
	return Number
}

// Kind returns the type of n, which may be nil.
func (n *Node) Kind() Kind {
	if n == nil {
		return Missing
	}
	return n.kind
}

// Is reports whether n has one of the kinds.
func (n *Node) Is(kinds Kind) bool { return n.Kind()&kinds != 0 }

// IsInteger reports whether n is a number written without a point or exponent.
func (n *Node) IsInteger() bool { return n.Is(Number) && n.Number().Form != number.Float }

// IsTrue reports whether n is the value true.
func (n *Node) IsTrue() bool { return n.Is(Bool) && n.raw[0] == 't' }

// Key returns the decoded key of an object's member.
func (n *Node) Key() string { return n.key }

// Revision differs after each change at or below n.
func (n *Node) Revision() uint32 { return n.revision }

// Parent returns the container that holds n: nil for a root, and for a node
// that was removed or whose container was replaced.
func (n *Node) Parent() *Node {
	if n.block == nil {
		return nil
	}
	return n.block.owner.node
}

// Raw returns the text of a scalar, or of a container that has not been edited.
func (n *Node) Raw() string {
	switch {
	case n.grown != nil:
		return n.grown.String() + `"`
	case n.raw == "":
		return n.Number().String()
	}
	return n.raw
}

// Text returns a string's decoded text.
func (n *Node) Text() string { return syntax.Unquote(n.Raw()) }

// Number returns a number's value.
func (n *Node) Number() number.Number {
	switch n.form {
	case number.Small, number.Float:
		return number.Number{Form: n.form, Bits: n.bits}
	case number.Big:
		return number.Number{Form: n.form, Digits: n.raw}
	}
	value := number.Parse(n.raw)
	n.form, n.bits = value.Form, value.Bits
	return value
}

// SetNumber replaces a number. It is formatted only when it is written out.
func (n *Node) SetNumber(value number.Number) {
	n.raw, n.form, n.bits = value.Digits, value.Form, value.Bits
	n.touch()
}

// AppendString adds a quoted string to the end of a string, in amortised time.
func (n *Node) AppendString(quoted string) {
	if quoted == `""` {
		return
	}
	if n.grown == nil {
		n.grown = new(strings.Builder)
		n.grown.WriteString(n.raw[:len(n.raw)-1])
	}
	n.grown.WriteString(quoted[1 : len(quoted)-1])
	n.touch()
}

// Set replaces n's value with checked text.
func (n *Node) Set(raw string) {
	value := Literal(raw)
	n.Take(&value)
}

// Take moves the value of from, which must not be used again, into n. The
// members that n had are cut loose. If only white space would change, n keeps
// its own.
func (n *Node) Take(from *Node) {
	same := n.asRead() && from.asRead() && from.inside == nil && syntax.SameTokens(from.raw, n.raw)
	if n.inside != nil {
		n.inside.node = nil
	}
	if n.inside = from.inside; n.inside != nil {
		n.inside.node, n.inside.flat = n, flatCopy{}
	}
	if !same {
		n.raw, n.grown, n.bits, n.form, n.kind, n.foreign = from.raw, from.grown, from.bits, from.form, from.kind, true
		n.touch()
	}
}

// asRead reports whether raw still spells the whole visible value.
func (n *Node) asRead() bool {
	return n.raw != "" && n.grown == nil && (n.inside == nil || !n.inside.edited && n.inside.hidden == nil)
}

// touch records a change of n in n and in all that holds it.
func (n *Node) touch() {
	for n != nil {
		n.revision++
		if n.block == nil {
			return
		}
		c := n.block.owner
		if c.edited = true; c.watch != nil || c.sorted != nil {
			c.notice(n, false)
		}
		n = c.node
	}
}
