package update

import (
	"bytes"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"golang.org/x/text/transform"

	"github.com/stateup/stateup/apply/internal/limit"
	"github.com/stateup/stateup/apply/internal/syntax"
)

// An unfinished document is parsed again each time that more of it comes. From
// longDocument bytes on that would cost too much, so it is parsed when it may
// have ended and, to find faults early, when it has grown fourfold.
const (
	longDocument = 256 << 10
	lastRecheck  = 64 << 20
)

// Stream is Parse for input that arrives in parts, and has no comments. It gives
// the same documents however the input is cut, and keeps only the unfinished one.
type Stream struct {
	vocabulary *Vocabulary
	options    Options
	decoder    io.WriteCloser // into pending
	origin     syntax.Origin  // of the text that is held
	inList     string         // the parser's, from the text before

	// The text that is held, in parts, so that endless input is never copied.
	earlier [][]byte
	pending textBuffer
	size    int

	long *longWait // set while a long document is unfinished
}

type longWait struct {
	nesting   syntax.Nesting
	mayBeOver bool
	recheckAt int
}

func (w *longWait) follow(part []byte) {
	if !w.mayBeOver {
		_, w.mayBeOver = w.nesting.Follow(syntax.AsString(part))
	}
}

// textBuffer only ever appends, so documents may alias what it held before.
type textBuffer []byte

func (b *textBuffer) Write(p []byte) (int, error) {
	*b = append(*b, p...)
	return len(p), nil
}

// NewStream returns an empty stream. name identifies it in errors and warnings.
func (v *Vocabulary) NewStream(name string, options Options) *Stream {
	s := &Stream{vocabulary: v, options: options, origin: syntax.Origin{Source: name}}
	s.decoder = transform.NewWriter(&s.pending, syntax.ToUTF8())
	return s
}

// Write adds input. It fails once the input not yet taken by Next passes the size limit.
func (s *Stream) Write(data []byte) (int, error) {
	if len(data) > limit.MaxSize-s.size {
		return 0, fmt.Errorf("%s:%d: the document is %w", s.origin.Source, s.origin.Lines+1, limit.ErrTooLarge)
	}
	if len(s.pending) >= longDocument {
		s.earlier = append(s.earlier, s.pending)
		s.pending = nil
	}
	s.pending = slices.Grow(s.pending, len(data))
	start := len(s.pending)
	n, err := s.decoder.Write(data)
	s.size += len(s.pending) - start
	if s.long != nil {
		s.long.follow(s.pending[start:])
	}
	if err != nil {
		return n, fmt.Errorf("%s: %w", s.origin.Source, err)
	}
	return n, nil
}

// Next returns the documents completed since the last call. With an error it
// also returns those before the fault, and the stream is over.
func (s *Stream) Next() ([]Document, error) {
	if w := s.long; w != nil && !w.mayBeOver && (s.size < w.recheckAt || w.recheckAt > lastRecheck) {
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
	if len(s.earlier) > 0 {
		s.pending = bytes.Join(append(s.earlier, s.pending), nil)
		s.earlier = nil
	}
	text := syntax.AsString(s.pending)
	documents, used, err := s.parse(text, final)
	s.origin = s.origin.After(text[:used])
	s.pending = s.pending[used:]
	s.size = len(s.pending)
	s.long = nil
	if s.size >= longDocument {
		s.long = &longWait{recheckAt: 4 * min(s.size, lastRecheck)}
		s.long.follow(s.pending)
	}
	return documents, err
}

// parse returns the whole documents at the start of text, and their length.
func (s *Stream) parse(text string, final bool) (documents []Document, used int, err error) {
	sound := text
	fault := syntax.CheckUTF8(text)
	if fault != nil {
		sound = text[:fault.Offset]
	}
	if !final && (s.options.Format == MergePatch || s.options.Format == Records) {
		sound = strings.TrimRight(sound, "0123456789.eE+-") // a bare number may go on
	}
	p := newParser(s.vocabulary.newBuilder(s.options), s.origin, sound, s.inList)
	p.documents = make([]Document, 0, min(strings.Count(sound, "\n{")+1, len(sound)/16))
	problem := p.parse(math.MaxInt)
	s.inList = p.inList
	if problem != nil && (fault == nil || !problem.Incomplete) {
		fault = problem
	}
	if fault != nil && (final || !fault.Incomplete) {
		err = s.origin.Locate(text, fault)
	}
	return p.documents, p.used, err
}
