package txn

import (
	"fmt"

	"github.com/stateup/stateup/apply"
	"github.com/stateup/stateup/apply/store"
)

// Result is what came of a request. It owns all of its data. Beside an error,
// Outcome still holds, and so do the events up to the error.
type Result struct {
	Outcome store.Outcome
	// Applied and Skipped count the documents that did not fail.
	Applied, Skipped int
	// Warnings and Changes are empty if a Listener took them.
	Warnings []apply.Warning
	Changes  []apply.Change
	// Popped is the last element that $list.pop removed.
	Popped apply.Value
	// Values has one value for each of the request's Reads. Under Separately they
	// are in the Answers instead.
	Values []apply.Value

	// Failure is why a request under UntilFailure stopped early, if it did.
	Failure error
	// LastSource and LastLine are where the last document that did not fail ends,
	// under UntilFailure. The line is 0 if there was none.
	LastSource string
	LastLine   int
	// Answers has one answer for each document under Separately.
	Answers []Answer

	// Text is the new state, from [Source.Render].
	Text apply.Text
	// FoundSize is the length of the state that was read.
	FoundSize int
}

// AllSkipped reports whether there were documents, and conditions skipped them all.
func (r Result) AllSkipped() bool { return r.Skipped > 0 && r.Applied == 0 }

// Status is what became of one document.
type Status int

// The statuses.
const (
	Applied Status = iota // perhaps with warnings
	Skipped               // a condition was not true
	Refused               // it failed, and nothing of it was applied
)

func (s Status) String() string {
	return [...]string{Applied: "applied", Skipped: "skipped", Refused: "refused"}[s]
}

// Answer is what came of one document among others.
type Answer struct {
	Status Status
	// Failure is why it was refused.
	Failure error
	// Warned is how many of the request's warnings, in order, are this document's.
	Warned int
	// Values has one value for each of the request's Reads, taken around this
	// document alone. A refused document has none.
	Values []apply.Value
}

// StrictError fails a document for its first warning.
type StrictError struct{ apply.Warning }

func (e *StrictError) Error() string {
	if !e.InState {
		return fmt.Sprintf("%s:%d: %s", e.Source, e.Line, e.Message)
	}
	return e.String()
}

// UnreadableError is a state that is there but could not be read, or is not
// JSON. If another program is writing it in place, that may pass.
type UnreadableError struct{ Err error }

func (e *UnreadableError) Error() string { return e.Err.Error() }

func (e *UnreadableError) Unwrap() error { return e.Err }
