package apply

import (
	"iter"

	"github.com/stateup/stateup/apply/internal/engine"
	"github.com/stateup/stateup/apply/internal/update"
)

// Document is one checked update or patch. It never changes, so it may be
// applied to many states, at once too. It has Format, Label, Size, Start and
// End, and AppendJSON to write it.
type Document = update.Document

// Format is a kind of document.
type Format = update.Format

// The formats.
const (
	Update     = update.Update     // stateup's own language
	MergePatch = update.MergePatch // RFC 7396
	JSONPatch  = update.JSONPatch  // RFC 6902
	Records    = update.Records    // any values, to fill a Template with; see RecordValue
)

// Variables fill the placeholders, written {{name}}, in keys and strings. What
// they fill in is always data: never a command, a path or another placeholder.
// Without any variables, braces are just text.
type Variables map[string]Value

// Fill fills the placeholders in plain text, such as one key.
func (v Variables) Fill(text string) (string, error) { return v.forParser().Fill(text) }

func (v Variables) forParser() update.Variables {
	if len(v) == 0 {
		return nil
	}
	variables := make(update.Variables, len(v))
	for name, value := range v {
		variables[name] = engine.Unwrap(value)
	}
	return variables
}

// IsVariableName reports whether name is letters, digits, _ and -, in ASCII.
func IsVariableName(name string) bool { return update.IsVariableName(name) }

// EscapeKey returns how an update names the plain key key.
func EscapeKey(key string) string { return update.EscapeKey(key) }

// ParseOptions say how to read documents.
type ParseOptions struct {
	Format    Format
	Variables Variables
	// Trusted skips the checks for likely mistakes, for text that a program built or recorded.
	Trusted bool
	// CheckLiterals keeps one of them even so. It is for the text of a document
	// whose HasMisplacedCommand is true.
	CheckLiterals bool
}

func (o ParseOptions) forParser() update.Options {
	return update.Options{Format: o.Format, Variables: o.Variables.forParser(), Trusted: o.Trusted, CheckLiterals: o.CheckLiterals}
}

// Parse checks every document in data: one after another, or in a top-level
// list. name identifies the source in errors and warnings.
func Parse(name string, data []byte, options ParseOptions) ([]Document, error) {
	return engine.Vocabulary.Parse(name, data, options.forParser())
}

// Batch is documents in slices, each valid only until the next. It can be
// ranged over again. An error is its last item.
type Batch = iter.Seq2[[]Document, error]

// Scan is Parse for a source that may be large. It parses on a second processor
// while the caller applies, and holds only a few thousand documents at a time.
func Scan(name string, data []byte, options ParseOptions) Batch {
	return engine.Vocabulary.Scan(name, data, options.forParser())
}

// ParseLine checks a line that holds exactly one document, and no comments. null is an empty one.
func ParseLine(name string, lineNumber int, line []byte, options ParseOptions) (Document, error) {
	return engine.Vocabulary.ParseLine(name, lineNumber, line, options.forParser())
}

// Stream is Parse for input that arrives in parts, and has no comments. Write
// to it, take documents with Next, and end with Last.
type Stream = update.Stream

// NewStream returns an empty stream. name identifies it in errors and warnings.
func NewStream(name string, options ParseOptions) *Stream {
	return engine.Vocabulary.NewStream(name, options.forParser())
}
