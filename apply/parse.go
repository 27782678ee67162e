package apply

import (
	"slices"
	"strings"
	"sync"

	"github.com/stateup/stateup/apply/internal/syntax"
)

// Format is a kind of document.
type Format uint8

// The formats.
const (
	Update     Format = iota // stateup's own language
	MergePatch               // RFC 7396
	JSONPatch                // RFC 6902
)

// ParseOptions say how to read documents.
type ParseOptions struct {
	Format Format
	// Variables, if there are any, fill the placeholders.
	Variables Variables
}

// Parse checks every document in data: one after another, or in a top-level
// list. name identifies the source in errors and warnings.
func Parse(name string, data []byte, options ParseOptions) ([]Document, error) {
	text, err := decode(name, data)
	if err != nil {
		return nil, err
	}
	stream := Stream{origin: syntax.Origin{Source: name}, options: options}
	documents, _, err := stream.parse(text, true)
	if err != nil {
		return nil, err
	}
	return documents, nil
}

// parallelFrom is the length from which a source is parsed in two halves at once.
const parallelFrom = 256 << 10

// parseSource parses as far as it can. resume is the parser's, from the text before.
func parseSource(s *source, templates map[int]string, resume string) (*parser, *syntax.Problem) {
	whole := func() (*parser, *syntax.Problem) {
		p := newParser(s, templates, resume, 0, len(s.text))
		return p, p.run()
	}
	// A brace at the start of a line nearly always starts a document. If it
	// does not, the first half ends inside one and says so.
	half := len(s.text) / 2
	found := strings.Index(s.text[half:], "\n{")
	if len(s.text) < parallelFrom || found < 0 {
		return whole()
	}
	var second *parser
	var secondProblem *syntax.Problem
	var halves sync.WaitGroup
	halves.Go(func() {
		second = newParser(s, templates, "", half+found, len(s.text))
		secondProblem = second.run()
	})
	first := newParser(s, templates, resume, 0, half+found)
	first.documents = slices.Grow(first.documents, cap(first.documents)*9/4) // room for both halves
	firstProblem := first.run()
	if halves.Wait(); firstProblem != nil {
		return whole()
	}
	second.documents = append(first.documents, second.documents...)
	return second, secondProblem
}
