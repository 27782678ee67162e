package update

import (
	"iter"
	"math"
	"strings"
	"sync"

	"github.com/stateup/stateup/apply/internal/syntax"
	"github.com/stateup/stateup/apply/internal/tree"
)

// Parse checks every document in data: one after another, or in a top-level
// list. name identifies the source in errors and warnings.
func (v *Vocabulary) Parse(name string, data []byte, options Options) ([]Document, error) {
	source, err := openSource(name, data)
	if err != nil {
		return nil, err
	}
	p := source.parser(v.newBuilder(options))
	// Most sources have a document on each line.
	p.documents = make([]Document, 0, min(strings.Count(source.text, "\n{")+1, len(source.text)/16))
	if problem := p.parse(math.MaxInt); problem != nil {
		return nil, source.locate(problem)
	}
	return p.documents, nil
}

// source is a whole text that may have comments.
type source struct {
	origin syntax.Origin
	text   string
}

func openSource(name string, data []byte) (source, error) {
	text, err := syntax.Decode(name, data)
	if err != nil {
		return source{}, err
	}
	s := source{syntax.Origin{Source: name}, text}
	if problem := syntax.CheckUTF8(text); problem != nil {
		return source{}, s.locate(problem)
	}
	return s, nil
}

func (s source) parser(b *builder) *parser {
	p := newParser(b, s.origin, s.text, "")
	p.mayHaveComments = true
	return p
}

func (s source) locate(problem *syntax.Problem) error { return s.origin.Locate(s.text, problem) }

// Scan is Parse for a large source. It parses on a second processor while the
// caller works, and keeps only a few slices of documents: each is valid only
// until the next. An error comes as the last item.
func (v *Vocabulary) Scan(name string, data []byte, options Options) iter.Seq2[[]Document, error] {
	return func(yield func([]Document, error) bool) {
		const worthAProcessor = 64 << 10
		if len(data) < worthAProcessor {
			yield(v.Parse(name, data, options))
			return
		}
		source, err := openSource(name, data)
		if err != nil {
			yield(nil, err)
			return
		}
		const slicesInUse = 4
		parsed, used := make(chan *builder, slicesInUse), make(chan *builder, slicesInUse)
		for range slicesInUse {
			used <- v.newBuilder(options)
		}
		var problem *syntax.Problem
		var parsing sync.WaitGroup
		parsing.Go(func() {
			defer close(parsed)
			problem = source.parseInto(used, parsed)
		})
		defer parsing.Wait()
		defer close(used)
		for b := range parsed {
			if !yield(b.documents, nil) {
				return
			}
			used <- b
		}
		if problem != nil {
			yield(nil, source.locate(problem))
		}
	}
}

// parseInto fills each builder that it is given, until the text or the builders end.
func (s source) parseInto(used <-chan *builder, parsed chan<- *builder) *syntax.Problem {
	const sliceLength = 512
	var p *parser
	for b := range used {
		b.reset()
		if p == nil {
			p = s.parser(b)
		}
		p.builder = b
		problem := p.parse(sliceLength)
		if len(b.documents) > 0 {
			parsed <- b
		}
		if problem != nil || p.done {
			return problem
		}
	}
	return nil
}

// ParseLine checks a line that holds exactly one document, and no comments. null is an empty one.
func (v *Vocabulary) ParseLine(name string, lineNumber int, line []byte, options Options) (Document, error) {
	s := source{syntax.Origin{Source: name, Lines: lineNumber - 1}, syntax.AsString(line)}
	checked, problem := tree.ParsePlain(s.text)
	if problem != nil {
		return Document{}, s.locate(problem)
	}
	text := checked.Root().Value().JSON()
	if text == "null" && options.Format == JSONPatch {
		text = "[]"
	} else if text == "null" {
		text = "{}"
	}
	p := newParser(v.newBuilder(options), s.origin, s.text, "")
	problem = p.addDocument(syntax.SkipSpace(s.text, 0), text, false)
	if problem == nil && len(p.documents) != 1 {
		problem = &syntax.Problem{Cause: "a line needs to hold one document"}
	}
	if problem != nil {
		return Document{}, s.locate(problem)
	}
	return p.documents[0], nil
}
