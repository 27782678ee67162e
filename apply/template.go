package apply

import (
	"github.com/stateup/stateup/apply/internal/engine"
	"github.com/stateup/stateup/apply/internal/tree"
	"github.com/stateup/stateup/apply/internal/update"
)

// Template is documents that are parsed once, and filled for each of many
// records. A placeholder that is no variable is a field of the record; its name
// may be any text without braces.
type Template struct {
	template *update.Template
	record   []tree.Value
}

// NewTemplate returns a template with no documents.
func NewTemplate(options ParseOptions) *Template {
	return &Template{template: engine.Vocabulary.NewTemplate(options.forParser())}
}

// Add parses a source of documents.
func (t *Template) Add(name string, data []byte) error { return t.template.Add(name, data) }

// Names returns the fields that a record must have, in the order that Fill takes them.
func (t *Template) Names() []string { return t.template.Names() }

// Len returns how many documents it has.
func (t *Template) Len() int { return t.template.Len() }

// Fill queues the documents for one record, which is at that source and line.
// None of its values may be missing. After an error, nothing of it is queued.
func (t *Template) Fill(source string, line int, values []Value) error {
	t.record = t.record[:0]
	for _, value := range values {
		t.record = append(t.record, engine.Unwrap(value))
	}
	return t.template.Fill(source, line, t.record)
}

// Take returns what has been queued. It is valid until the next Fill.
func (t *Template) Take() []Document { return t.template.Take() }

// RecordValue returns a document that was read as [Records].
func RecordValue(record *Document) Value { return engine.Wrap(update.Root(record).Value()) }
