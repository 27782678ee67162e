package update

import (
	"fmt"
	"math"
	"slices"

	"github.com/stateup/stateup/apply/internal/tree"
)

// Template is documents that are parsed once, and filled for each of many
// records. A placeholder that is no variable is a field of the record.
type Template struct {
	builder  *builder
	patterns []*pattern
	fields   []string
	taken    bool
}

// NewTemplate returns a template with no documents.
func (v *Vocabulary) NewTemplate(options Options) *Template {
	return &Template{builder: v.newBuilder(options)}
}

// Add parses a source of documents.
func (t *Template) Add(name string, data []byte) error {
	source, err := openSource(name, data)
	if err != nil {
		return err
	}
	p := source.parser(t.builder.vocabulary.newBuilder(t.builder.options))
	p.keepPattern = func(p *pattern) { t.patterns = append(t.patterns, p) }
	p.names = resolver{isName: func(string) bool { return true }, resolve: t.resolve}
	if problem := p.parse(math.MaxInt); problem != nil {
		return source.locate(problem)
	}
	return nil
}

func (t *Template) resolve(name string) (holePart, bool) {
	if value, ok := t.builder.options.Variables[name]; ok {
		return holePart{value: value}, true
	}
	if !slices.Contains(t.fields, name) {
		t.fields = append(t.fields, name)
	}
	return holePart{field: slices.Index(t.fields, name)}, true
}

// Names returns the fields that a record must have, in the order that Fill takes them.
func (t *Template) Names() []string { return slices.Clone(t.fields) }

// Len returns how many documents it has.
func (t *Template) Len() int { return len(t.patterns) }

// Fill queues the documents for one record, which is at that source and line.
// None of its values may be missing. After an error, nothing of it is queued.
func (t *Template) Fill(source string, line int, record []tree.Value) error {
	b := t.builder
	if t.taken {
		b.reset()
		t.taken = false
	}
	first := len(b.documents)
	for _, p := range t.patterns {
		if problem := b.fill(p, record); problem != nil {
			b.documents = b.documents[:first]
			return fmt.Errorf("%s:%d: %s", source, line, problem.Cause)
		}
	}
	for i := range b.documents[first:] {
		d := &b.documents[first+i]
		d.source, d.line, d.isForRecord = source, line, true
	}
	return nil
}

// Take returns what has been queued. It is valid until the next Fill.
func (t *Template) Take() []Document {
	if t.taken {
		return nil
	}
	t.taken = true
	return t.builder.documents
}
