package tree

import (
	"runtime"
	"slices"
	"strings"
	"unsafe"

	"github.com/stateup/stateup/apply/internal/number"
	"github.com/stateup/stateup/apply/internal/syntax"
)

// Node is a value and its place in a container. A nil *Node is a missing value.
//
// A batch makes millions, so a Node is packed into 40 bytes. Only this file
// knows how: the rest of the package goes through its methods.
type Node struct {
	block *block // the tree's outside block if the node is in no container

	// The value; form says what these hold.
	pointer unsafe.Pointer
	bits    uint64

	// The head is the text between the previous value and this one: the gap, and
	// in an object the key and colon. A new member has only its quoted key.
	headStart  *byte
	headLength uint32

	kind  Kind
	form  form
	flags flags
	// revision lets an index see that its entry is out of date. It wraps around,
	// so an entry that looks current must still be checked.
	revision uint8
}

type form uint8

const (
	asText      form = iota // pointer and bits are the start and length of its text
	asInteger               // bits is an int64, not yet formatted
	asFloat                 // bits is a float64, not yet formatted
	asContainer             // pointer is a *container
	asBuilder               // pointer is a *strings.Builder with a string's text, less its quotes
)

type flags uint8

const (
	foreign    flags = 1 << iota // the value's text came from elsewhere, so its white space is not kept
	onOneLine                    // it replaced a list that stood on one line
	commented                    // it was moved with comments inside, so is never laid out anew
	escapedKey                   // the key's spelling has a backslash
	shadowed                     // a later member has the same key
	hidden                       // see Hide
	pinned                       // see Pin

	invisible = shadowed | hidden
)

func (n *Node) has(f flags) bool { return n.flags&f != 0 }

func (n *Node) head() string { return unsafe.String(n.headStart, n.headLength) }

func (n *Node) setHead(head string, hasEscapes bool) {
	n.headStart = unsafe.StringData(head)
	n.headLength = uint32(len(head))
	n.flags &^= escapedKey
	if hasEscapes {
		n.flags |= escapedKey
	}
}

func (n *Node) setText(text string) {
	n.form = asText
	n.kind = kindOf(text)
	n.pointer = unsafe.Pointer(unsafe.StringData(text))
	n.bits = uint64(len(text))
}

// currentText returns text that spells the whole visible value, if n has any.
func (n *Node) currentText() (text string, ok bool) {
	if n.form == asText {
		return unsafe.String((*byte)(n.pointer), n.bits), true
	}
	if c := n.opened(); c != nil && !c.edited && c.hiddenCount == 0 {
		return c.text, true
	}
	return "", false
}

// opened returns n's container, or nil if it has not been opened.
func (n *Node) opened() *container {
	if n.form != asContainer {
		return nil
	}
	return (*container)(n.pointer)
}

// adopt makes c the inside of n, which is still the text that c was cut from.
func (n *Node) adopt(c *container) {
	c.text, _ = n.currentText()
	c.node = n
	n.form = asContainer
	n.pointer = unsafe.Pointer(c)
}

// stringBody returns a string's text between its quotes.
func (n *Node) stringBody() string {
	if n.form == asBuilder {
		return (*strings.Builder)(n.pointer).String()
	}
	text, _ := n.currentText()
	return text[1 : len(text)-1]
}

// Number returns a number's value.
func (n *Node) Number() number.Number {
	switch n.form {
	case asInteger:
		return number.Number{Form: number.Small, Bits: n.bits}
	case asFloat:
		return number.Number{Form: number.Float, Bits: n.bits}
	}
	text, _ := n.currentText()
	return number.Parse(text)
}

// SetNumber replaces a number. It is formatted only when it is written out.
func (n *Node) SetNumber(value number.Number) {
	switch value.Form {
	case number.Small:
		n.form, n.bits = asInteger, value.Bits
	case number.Float:
		n.form, n.bits = asFloat, value.Bits
	default:
		n.setText(value.Digits)
	}
	n.touch()
}

// AppendString adds a string to the end of a string, in amortised time.
func (n *Node) AppendString(more Value) {
	if more.stringBody() == "" {
		return
	}
	if n.form != asBuilder {
		builder := new(strings.Builder)
		builder.WriteString(n.stringBody())
		n.form = asBuilder
		n.pointer = unsafe.Pointer(builder)
	}
	(*strings.Builder)(n.pointer).WriteString(more.stringBody())
	n.touch()
}

// Set replaces n's value.
func (n *Node) Set(value Value) {
	if value.isEditedContainer() {
		n.Take(value.node.clone())
		return
	}
	var from Node
	from.setText(value.JSON())
	n.Take(&from)
}

// Take moves the value of from, which must not be used again, into n. The
// members that n had are cut loose. If only white space would change, n keeps
// its own.
func (n *Node) Take(from *Node) {
	old, isText := n.currentText()
	losesPinned := false
	if c := n.opened(); c != nil {
		losesPinned = n.has(pinned) && slices.ContainsFunc(c.blocks, (*block).hasPinned)
		c.node = nil
	}
	if isText && from.form == asText && !from.has(commented) {
		if text, _ := from.currentText(); text == old || n.Is(Container) && syntax.SameTokens(text, old) {
			n.setText(old)
			if losesPinned { // whoever holds that member must get to know
				n.touch()
			}
			return
		}
	}
	if n.Is(List) && isText && !n.has(foreign) && !isEmptyContainer(old) && gap(old).lineEnd() == "" {
		n.flags |= onOneLine
	}
	n.kind, n.form, n.pointer, n.bits = from.kind, from.form, from.pointer, from.bits
	n.flags = n.flags&^commented | from.flags&commented | foreign
	if c := n.opened(); c != nil {
		c.node = n
	}
	n.touch()
}

// touch records a change of n, in n and in all that holds it.
func (n *Node) touch() {
	n.block.owner.tree.revision++
	for {
		n.revision++
		c := n.block.owner
		if c.node == nil {
			return
		}
		c.edited = true
		if c.derived != nil {
			c.derived.memberChanged(n)
		}
		n = c.node
	}
}

// Kind returns the type of n.
func (n *Node) Kind() Kind {
	if n == nil {
		return Missing
	}
	return n.kind
}

// Is reports whether n has one of the kinds.
func (n *Node) Is(kinds Kind) bool { return n.Kind()&kinds != 0 }

// Parent returns the container that holds n: nil for a root, and for a node
// that was removed or whose container was replaced.
func (n *Node) Parent() *Node { return n.block.owner.node }

// Pin promises that n stays this member's node, even after a Visit.
func (n *Node) Pin() {
	for ; n != nil && !n.has(pinned); n = n.Parent() {
		n.flags |= pinned
	}
}

// IsPinned reports whether n, or something below it, has been pinned.
func (n *Node) IsPinned() bool { return n.has(pinned) }

// Key returns the decoded key of an object's member.
func (n *Node) Key() string { return decodeKey(quotedKey(n.head()), n.has(escapedKey)) }

// hasKey is a quicker Key() == key.
func (n *Node) hasKey(key string) bool {
	if n.has(escapedKey) {
		return n.Key() == key
	}
	// A head has no quotes but the two of its key.
	head := n.head()
	end := len(head) - 1
	for head[end] != '"' {
		end--
	}
	start := end - len(key)
	return start > 0 && head[start-1] == '"' && head[start:end] == key
}

// quotedKey returns the key in a head as it is spelled, or "" if there is none.
func quotedKey(head string) string {
	end := strings.LastIndexByte(head, '"')
	if end < 0 {
		return ""
	}
	return head[syntax.SkipSeparator(head, 0) : end+1]
}

func decodeKey(quoted string, hasEscapes bool) string {
	switch {
	case quoted == "":
		return ""
	case hasEscapes:
		return syntax.Unquote(quoted)
	}
	return quoted[1 : len(quoted)-1]
}

func hasEscapes(text string) bool { return strings.IndexByte(text, '\\') >= 0 }

// warm reads what going through b's nodes will read. A batch leaves them all over
// memory, and these loops are so tight that the cache misses overlap.
func (b *block) warm() {
	sum := 0
	for _, n := range b.nodes {
		sum += int(n.headLength)
	}
	for _, n := range b.nodes {
		if n.headLength > 0 {
			sum += int(*n.headStart)
		}
		if n.form == asText || n.form == asContainer {
			sum += int(*(*byte)(n.pointer))
		}
	}
	runtime.KeepAlive(sum)
}
