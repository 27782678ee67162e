package tree

import "github.com/stateup/stateup/apply/internal/syntax"

// MaxDepth is the deepest nesting that Parse accepts. The decoder enforces it.
const MaxDepth = 10_000

// Document is a whole text: one value and the white space around it.
type Document struct {
	Root          *Node
	text          string
	before, after string
}

// Parse checks text, which holds one value, and returns it unopened.
func Parse(text string) (*Document, *syntax.Problem) {
	ahead := scanAhead(text)
	defer ahead.wait() // the text may be gone once we return
	if problem := syntax.CheckUTF8(text); problem != nil {
		return nil, problem
	}
	s := scanner{text: text, decoder: syntax.NewDecoder("", text), skim: true, ahead: ahead}
	inside, err := s.value(s.decoder.PeekKind(), true)
	if err != nil {
		return nil, syntax.Diagnose(text, s.base, err, MaxDepth)
	}
	start, end := syntax.SkipSpace(text, 0), s.offset()
	if rest := syntax.SkipSpace(text, end); rest < len(text) {
		return nil, syntax.Trailing(text, rest)
	}
	root := &Node{raw: text[start:end], kind: kindOf(text[start:]), inside: inside}
	if inside != nil {
		inside.node = root
	}
	return &Document{Root: root, text: text, before: text[:start], after: text[end:]}, nil
}

// open returns the members of a list or object.
func (n *Node) open() *container {
	if n.inside != nil {
		return n.inside
	}
	if len(n.raw) > 2*blockSize {
		// It was skimmed, or came from an update. Not skimming now means that
		// no byte is scanned a third time.
		s := scanner{text: n.raw, decoder: syntax.NewDecoder("", n.raw)}
		n.inside, _ = s.container() // the text was checked
	}
	if n.inside == nil {
		n.inside = &container{isObject: n.kind == Object}
		if members := syntax.TrimSpaceRight(n.raw[1 : len(n.raw)-1]); members != "" {
			n.inside.blocks = []*block{{owner: n.inside, text: members}}
			loaded := n.inside.blocks[0].load()
			if n.inside.count = len(loaded); len(loaded) > 1 {
				n.inside.separator = gapOf(loaded[1].head)
			}
		}
	}
	n.inside.node = n
	return n.inside
}
