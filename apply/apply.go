// Package apply is stateup's update language. It works on bytes, and has no
// I/O and no clock. To update a stored state under its lock, use package txn.
//
// [Apply] does the whole job in one call. To keep the steps apart, [Parse] the
// updates, [Open] the state, [State.Apply] and [State.Render].
//
// Nothing is copied that need not be: documents, states, their values and
// rendered text alias the bytes that they were made from, which must not change
// while they are in use. Reports and errors alias nothing.
package apply

import (
	"time"

	"github.com/stateup/stateup/apply/internal/engine"
	"github.com/stateup/stateup/apply/internal/expiry"
	"github.com/stateup/stateup/apply/internal/limit"
	"github.com/stateup/stateup/apply/internal/syntax"
	"github.com/stateup/stateup/apply/internal/update"
)

// The limits. Input past one is refused.
const (
	// MaxSize is the most bytes in a state, a result or a source of updates.
	MaxSize = limit.MaxSize
	// MaxUpdateDepth is the deepest nesting of one update document.
	MaxUpdateDepth = update.MaxDepth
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
	opened, err := Open("state", state, now)
	if err != nil {
		return nil, Report{}, err
	}
	var report Report
	for documents, err := range Scan("updates", updates, ParseOptions{}) {
		if err != nil {
			return nil, Report{}, err
		}
		if err := opened.engine.Continue(&report, documents, opened.now, Options{}); err != nil {
			return nil, report, err
		}
	}
	text, err := opened.Render(Layout{})
	return text.Bytes(), report, err
}

// Command describes a command or a condition: its Name, Effect and Example.
type Command = engine.Command

// Commands returns every command and condition, by family.
func Commands() []Command { return engine.Commands() }

// ParseDuration reads numbers with the units ms, s, m, h, d and w, as in "1h30m".
func ParseDuration(text string) (time.Duration, error) { return expiry.ParseDuration(text) }

// ParseTime reads an RFC 3339 time.
func ParseTime(text string) (time.Time, error) { return expiry.ParseTime(text) }
