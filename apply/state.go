package apply

import (
	"bytes"
	"fmt"
	"time"

	tree "github.com/stateup/stateup/apply/internal/oldtree"
	"github.com/stateup/stateup/apply/internal/syntax"
)

// State is a checked state at one moment. It is not safe for concurrent use.
type State struct {
	document  *tree.Document
	root      *tree.Node
	now       time.Time
	deadlines deadlines
	// allowance is how much may be written before the size must be measured.
	allowance int
}

// Open checks data and returns the state that it holds, less the members whose
// deadline is not after now. Blank data is the empty state. source names the
// data in errors.
func Open(source string, data []byte, now time.Time) (*State, error) {
	text, err := decode(source, data)
	if err != nil {
		return nil, err
	}
	if syntax.SkipSpace(text, 0) == len(text) {
		text = "{}\n"
	}
	document, problem := tree.Parse(text)
	if problem != nil {
		return nil, syntax.Origin{Source: source}.Locate(text, problem)
	}
	s := &State{document: document, root: document.Root, now: now.Truncate(time.Millisecond), allowance: MaxSize - len(text)}
	if err := s.deadlines.load(s.root, s.now); err != nil {
		return nil, fmt.Errorf("%s: %w", source, err)
	}
	return s, nil
}

// IsBlank reports whether data holds nothing but white space.
func IsBlank(data []byte) bool {
	text, err := syntax.Decode("", data)
	return err == nil && syntax.SkipSpace(text, 0) == len(text)
}

func decode(source string, data []byte) (string, error) { return syntax.Decode(source, data) }

var errResultTooLarge = fmt.Errorf("the result would be %w", ErrTooLarge)

// spend accounts for size new bytes, so that an update that multiplies its own
// text is refused before the result is built.
func (s *State) spend(size int) error {
	if s.allowance -= size; s.allowance >= 0 {
		return nil
	}
	left := MaxSize - s.root.Size()
	if left < 0 {
		return errResultTooLarge
	}
	s.allowance = max(left, MaxSize/32) // near the limit, do not measure at every step
	return nil
}

// Changed reports whether anything was written to the state, or has expired.
func (s *State) Changed() bool {
	s.deadlines.save(s.root)
	return s.root.Revision() > 0
}

// Spacing is a choice of white space.
type Spacing uint8

// The spacings.
const (
	AsWritten Spacing = iota // the state's own
	Pretty                   // a member on each line, indented by two spaces
	Compact                  // none
)

var styles = [...]tree.Style{Pretty: tree.Indented, Compact: tree.Compact}

// Layout says how to write a state. With the zero Layout, untouched bytes stay
// as they are; any other lays the whole state out anew.
type Layout struct {
	Spacing  Spacing
	SortKeys bool
}

// Text is JSON in pieces, so that the untouched parts of a state need not be
// copied. The pieces are read-only.
type Text [][]byte

// Bytes joins the pieces into memory of their own.
func (t Text) Bytes() []byte { return bytes.Join(t, nil) }

// Render returns the state as it should be saved, deadlines included.
func (s *State) Render(layout Layout) (Text, error) {
	s.deadlines.save(s.root)
	return wholeText(s.document.Render(tree.Layout{Style: styles[layout.Spacing], SortKeys: layout.SortKeys}, MaxSize))
}

func wholeText(pieces [][]byte, whole bool) (Text, error) {
	if !whole {
		return nil, errResultTooLarge
	}
	return pieces, nil
}
