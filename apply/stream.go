package apply

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"strings"

	"golang.org/x/text/transform"

	"github.com/stateup/stateup/apply/internal/syntax"
)

// An unfinished document is parsed again each time that more of it comes. From
// longDocument bytes on that would cost too much, so it is parsed when it may
// have ended and, to find faults early, when it has grown fourfold.
const (
	longDocument = 256 << 10
	lastRecheck  = 64 << 20
)

// Stream is Parse for input that arrives in parts. It gives the same documents
// however the input is cut, and keeps only the unfinished one.
type Stream struct {
	options ParseOptions
	decoder io.WriteCloser // into pending
	origin  syntax.Origin  // of the text that is held
	resume  string

	// The text that is held, in parts, so that endless input is never copied.
	earlier [][]byte
	pending textBuffer
	size    int

	long      *syntax.Nesting // follows a long document
	closed    bool
	recheckAt int
}

// textBuffer only ever appends, so documents may alias what it held before.
type textBuffer []byte

func (b *textBuffer) Write(p []byte) (int, error) {
	*b = append(*b, p...)
	return len(p), nil
}

// NewStream returns an empty stream. name identifies it in errors and warnings.
func NewStream(name string, options ParseOptions) *Stream {
	s := &Stream{options: options, origin: syntax.Origin{Source: name}}
	s.decoder = transform.NewWriter(&s.pending, syntax.ToUTF8())
	return s
}

// Write adds input. It fails once the input not yet taken by Next passes MaxSize.
func (s *Stream) Write(data []byte) (int, error) {
	if s.size+len(data) > MaxSize {
		return 0, fmt.Errorf("%s:%d: the document is %w", s.origin.Source, s.origin.Lines+1, ErrTooLarge)
	}
	if len(s.pending) >= longDocument {
		s.earlier, s.pending = append(s.earlier, s.pending), nil
	}
	s.pending = slices.Grow(s.pending, len(data))
	start := len(s.pending)
	n, err := s.decoder.Write(data)
	if s.size += len(s.pending) - start; s.long != nil {
		_, closed := s.long.Follow(syntax.AsString(s.pending[start:]))
		s.closed = s.closed || closed
	}
	if err != nil {
		return n, fmt.Errorf("%s: %w", s.origin.Source, err)
	}
	return n, nil
}

// Next returns the documents completed since the last call. With an error it
// also returns those before the fault, and the stream is over.
func (s *Stream) Next() ([]Document, error) {
	if s.long != nil && !s.closed && (s.size < s.recheckAt || s.recheckAt > lastRecheck) {
		return nil, nil
	}
	return s.take(false)
}

// Last is Next at the end of the input, where an unfinished document is an error.
func (s *Stream) Last() ([]Document, error) {
	if err := s.decoder.Close(); err != nil {
		return nil, fmt.Errorf("%s: %w", s.origin.Source, err)
	}
	return s.take(true)
}

func (s *Stream) take(final bool) ([]Document, error) {
	if s.earlier != nil {
		s.earlier, s.pending = nil, bytes.Join(append(s.earlier, s.pending), nil)
	}
	text := syntax.AsString(s.pending)
	documents, used, err := s.parse(text, final)
	s.origin, s.pending, s.size, s.long = s.origin.After(text[:used]), s.pending[used:], len(text)-used, nil
	if s.size >= longDocument {
		s.long, s.recheckAt = new(syntax.Nesting), 4*s.size
		_, s.closed = s.long.Follow(syntax.AsString(s.pending))
	}
	return documents, err
}

// parse returns the whole documents at the start of text, and their length.
func (s *Stream) parse(text string, final bool) (documents []Document, used int, err error) {
	// A fault in the encoding or a placeholder ends the text that is parsed.
	sound, fault := text, syntax.CheckUTF8(text)
	if fault != nil {
		sound = text[:fault.Offset]
	}
	if !final && s.options.Format == MergePatch {
		sound = strings.TrimRight(sound, "0123456789.eE+-") // a bare number may go on
	}
	filled, unfilled := s.options.Variables.fillSource(sound, s.options.Format)
	if unfilled != nil {
		fault = unfilled
	}
	p, problem := parseSource(&source{s.origin, filled.text, s.options.Format}, filled.templates, s.resume)
	s.resume = p.resume
	if problem != nil && (fault == nil || !problem.Incomplete) {
		fault, problem.Offset = problem, filled.original(problem.Offset)
	}
	if fault != nil && (final || !fault.Incomplete) {
		err = s.origin.Locate(text, fault)
	}
	return p.documents, filled.original(p.used), err
}
