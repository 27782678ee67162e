package oldtree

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
