// Package tree edits JSON text as a tree that is opened only where it is used.
// It knows nothing of the update language.
//
// One pass checks the text and cuts each large container into blocks of
// members. A block is text until something in it must change; then it becomes
// nodes. A [Value] reads either form and keeps nothing, a [Node] is a place that
// can be written, and rendering copies all untouched text as it stands.
//
// What must remain true:
//   - Text is never written to. Nodes and values alias the texts that they came
//     from, which must not change while the tree is in use.
//   - Every change goes through Node.touch, which marks the containers above it
//     as edited and tells their indexes.
//   - A container that has an index, of any kind, has no block that is text.
//   - Blocks come and go through container.setBlocks, and gain or lose members
//     through container.resize, which keep the tally true.
//   - A *Node stays the same member until it is removed. The one exception is
//     inside [Node.Visit], which may take back the nodes that it made, unless
//     they were pinned.
//   - Nodes see the text with its comments blanked. Only rendering, and
//     comments.go, look at the original, which has the same offsets.
package tree

import "github.com/stateup/stateup/apply/internal/syntax"

// MaxDepth is the deepest nesting that Parse accepts.
const MaxDepth = syntax.MaxDepth

// Tree is a whole text: one value, and what stands around it. It is not safe
// for concurrent use, not even for reading.
type Tree struct {
	root     *Node
	revision int

	text        string // with its comments and trailing commas blanked
	original    string
	start, end  int // of the root value in text
	hasComments bool
	remarks     map[*Node]remarks

	// What the text shows of its writer's habits, once that has been looked for.
	ownStyle     Style
	listsOnALine *bool

	outside       container // holds the root, and nodes that are in no container
	memory        memory
	smallRankings ranking[*Node] // used again by each KeepTop of a small object
}

func newTree() *Tree {
	t := &Tree{}
	t.outside.tree = t
	t.outside.first.owner = &t.outside
	return t
}

// Parse checks text, which holds one value and may have comments and trailing
// commas. Text with no value in it is taken to end in blank, unless that is empty.
func Parse(text, blank string) (*Tree, *syntax.Problem) {
	t, problem := ParsePlain(text)
	if problem == nil {
		return t, nil
	}
	if problem := syntax.CheckUTF8(text); problem != nil {
		return nil, problem
	}
	plain, commentProblem := syntax.BlankComments(text)
	switch {
	case commentProblem != nil:
		return nil, commentProblem
	case plain == text:
		return nil, problem
	case blank != "" && syntax.SkipSpace(plain, 0) == len(plain):
		if text[len(text)-1] != '\n' {
			blank = "\n" + blank
		}
		plain += blank
		text += blank
	}
	if t, problem = ParsePlain(plain); problem != nil {
		return nil, problem
	}
	t.original = text
	t.hasComments = true
	return t, nil
}

// ParsePlain is Parse for text that may have no comments.
func ParsePlain(text string) (*Tree, *syntax.Problem) {
	t := newTree()
	ahead := scanAhead(t, text)
	defer ahead.wait() // the text may be gone once we return
	if problem := syntax.CheckUTF8(text); problem != nil {
		return nil, problem
	}
	s := scanner{tree: t, text: text, decoder: syntax.NewDecoder("", text), skim: true, ahead: ahead}
	inside, err := s.value(s.decoder.PeekKind(), true)
	if err != nil {
		return nil, syntax.Diagnose(text, s.base, err, MaxDepth)
	}
	t.text, t.original = text, text
	t.start, t.end = syntax.SkipSpace(text, 0), s.offset()
	if rest := syntax.SkipSpace(text, t.end); rest < len(text) {
		return nil, syntax.Trailing(text, rest)
	}
	t.root = &Node{block: &t.outside.first}
	t.root.setText(text[t.start:t.end])
	if inside != nil {
		t.root.adopt(inside)
	}
	return t, nil
}

// Root returns the tree's value.
func (t *Tree) Root() *Node { return t.root }

// Revision is 0 at first, and grows with each change.
func (t *Tree) Revision() int { return t.revision }

// HasComments reports whether the text has a comment. A trailing comma is none.
func (t *Tree) HasComments() bool {
	if !t.hasComments {
		return false
	}
	for at := 0; ; at++ {
		at += syntax.CommonPrefix(t.text[at:], t.original[at:])
		if at == len(t.text) {
			return false
		}
		if t.original[at] != ',' {
			return true
		}
	}
}

// New returns a node that is in no container yet, with a copy of the value. That
// may be a view of this tree; a large one is not written out to be copied.
func (t *Tree) New(value Value) *Node {
	if value.isEditedContainer() {
		return value.node.clone()
	}
	n := t.memory.newNode()
	n.block = &t.outside.first
	n.flags = foreign
	n.setText(value.JSON())
	return n
}
