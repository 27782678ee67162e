package apply

import (
	"bytes"
	"fmt"
	"slices"
	"time"

	"github.com/stateup/stateup/apply/internal/engine"
	"github.com/stateup/stateup/apply/internal/expiry"
	"github.com/stateup/stateup/apply/internal/syntax"
	"github.com/stateup/stateup/apply/internal/tree"
)

// State is a checked state at one moment. It is not safe for concurrent use.
type State struct {
	tree      *tree.Tree
	deadlines *expiry.Deadlines
	engine    *engine.Engine
	now       time.Time
	hasMark   bool // the data started with a UTF-8 byte order mark
}

const (
	byteOrderMark = "\uFEFF"
	emptyState    = "{}\n"
)

// Open checks data and returns the state that it holds, less the members whose
// deadline is not after now. Blank data is the empty state. source names the
// data in errors.
func Open(source string, data []byte, now time.Time) (*State, error) {
	text, err := syntax.Decode(source, data)
	if err != nil {
		return nil, err
	}
	if syntax.SkipSpace(text, 0) == len(text) {
		text = emptyState
	}
	t, problem := tree.Parse(text, emptyState)
	if problem != nil {
		return nil, syntax.Origin{Source: source}.Locate(text, problem)
	}
	s := &State{tree: t, now: now.Truncate(time.Millisecond), hasMark: bytes.HasPrefix(data, []byte(byteOrderMark))}
	if s.deadlines, err = expiry.Load(t, s.now); err != nil {
		return nil, fmt.Errorf("%s: %w", source, err)
	}
	s.engine = engine.New(t, s.deadlines)
	return s, nil
}

// IsBlank reports whether data holds nothing but white space.
func IsBlank(data []byte) bool {
	text, err := syntax.Decode("", data)
	return err == nil && syntax.SkipSpace(text, 0) == len(text)
}

// Apply applies the documents in order. A failed command is a warning and the
// rest applies. After an error (a *PatchError, or a result past a limit) the
// state is half changed and must be dropped; the report says how many
// documents came before the fault.
func (s *State) Apply(documents []Document, options Options) (Report, error) {
	var report Report
	err := s.engine.Continue(&report, documents, s.now, options)
	return report, err
}

// Now returns the state's moment, to the millisecond.
func (s *State) Now() time.Time { return s.now }

// Advance moves the state to another moment, and removes what has expired by
// then. The next Apply explains that.
func (s *State) Advance(now time.Time) {
	s.now = now.Truncate(time.Millisecond)
	s.deadlines.Advance(s.now)
}

// Revision is 0 while the state is as it was read, and grows when anything is
// written or expires. Render may raise it too.
func (s *State) Revision() int { return s.deadlines.Revision() }

// HasComments reports whether the state was read with comments, which any Layout but the zero one drops.
func (s *State) HasComments() bool { return s.tree.HasComments() }

// Get returns the value at path.
func (s *State) Get(path Path) Value { return engine.Wrap(s.node(path).Value()) }

func (s *State) node(path Path) *tree.Node {
	n := s.tree.Root()
	for _, key := range path {
		n = n.Child(key)
	}
	return n
}

// Deadline returns when the member at path expires, if it has a deadline of its own.
func (s *State) Deadline(path Path) (deadline time.Time, ok bool) {
	s.deadlines.Resolve(path)
	deadline = s.deadlines.Of(s.node(path))
	return deadline, !deadline.IsZero()
}

// NextDeadline returns a moment before which nothing expires, unless nothing ever does.
func (s *State) NextDeadline() (deadline time.Time, ok bool) {
	deadline = s.deadlines.Next()
	return deadline, !deadline.IsZero()
}

// Spacing is a choice of white space.
type Spacing = engine.Spacing

// The spacings. The zero Spacing is the state's own.
const (
	Pretty  = engine.Pretty  // a member on each line, indented by two spaces
	Compact = engine.Compact // none
)

// Layout says how to write a state. With the zero Layout, untouched bytes stay
// as they are; any other lays the whole state out anew, as plain JSON.
type Layout struct {
	Spacing  Spacing
	SortKeys bool
}

// Text is JSON in read-only pieces, so that the untouched parts of a state need
// not be copied. Its Bytes method joins them.
type Text = engine.Text

// Render returns the state as it should be saved, deadlines included.
func (s *State) Render(layout Layout) (Text, error) {
	if err := s.deadlines.Save(); err != nil {
		return nil, err
	}
	var mark []byte
	if s.hasMark {
		mark = []byte(byteOrderMark)
	}
	text, err := engine.WholeText(s.tree.Render(tree.Layout{Style: layout.Spacing.Style(), SortKeys: layout.SortKeys}, MaxSize-len(mark)))
	if err != nil || !s.hasMark {
		return text, err
	}
	return slices.Insert(text, 0, mark), nil
}
