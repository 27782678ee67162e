// Package apply is stateup's update language. It works on bytes, and has no
// I/O and no clock; package store saves the results.
//
// [Apply] does the whole job in one call. To keep the steps apart, as when the
// state is under a lock, [Parse] the updates, [Open] the state, [State.Apply]
// and [State.Render].
//
// Nothing is copied that need not be: documents, states and rendered text
// alias the bytes they were made from, which must not change while they are in
// use. Warnings, changes and errors alias nothing.
package apply

import (
	"time"

	"github.com/stateup/stateup/apply/internal/limit"
	tree "github.com/stateup/stateup/apply/internal/oldtree"
	"github.com/stateup/stateup/apply/internal/syntax"
)

// The limits. Input past one is refused.
const (
	// MaxSize is the most bytes in a state, a result or a source of updates.
	MaxSize = limit.MaxSize
	// MaxStateDepth is the deepest nesting of a state.
	MaxStateDepth = tree.MaxDepth
	// MaxUpdateDepth is the deepest nesting of one update document.
	MaxUpdateDepth = 512
)

// ErrTooLarge is wrapped by the error for anything past [MaxSize].
var ErrTooLarge = limit.ErrTooLarge

// SyntaxError refuses a state or an update. It has the Source, Line and Column,
// the likely Cause, and an Excerpt with a caret under the fault.
type SyntaxError = syntax.Error

// Apply applies every document in updates to state, and returns the new state.
// A failed command is a warning in the report, not an error. now decides
// deadlines and what $time.now writes.
func Apply(state, updates []byte, now time.Time) ([]byte, Report, error) {
	documents, err := Parse("updates", updates, ParseOptions{})
	if err != nil {
		return nil, Report{}, err
	}
	opened, err := Open("state", state, now)
	if err != nil {
		return nil, Report{}, err
	}
	report, err := opened.Apply(documents, Options{})
	if err != nil {
		return nil, report, err
	}
	text, err := opened.Render(Layout{})
	return text.Bytes(), report, err
}
