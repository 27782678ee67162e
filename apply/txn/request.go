package txn

import (
	"github.com/stateup/stateup/apply"
	"github.com/stateup/stateup/apply/history"
)

// Request is what to apply to a state, and what to tell of it.
type Request struct {
	// Documents are applied in order. They may be left out.
	Documents apply.Batch
	// Prepare, if set, sees the state before anything is applied, and returns the
	// documents to apply in place of Documents. It may be called more than once,
	// and must keep nothing that it got from the state without copying it. Except
	// under Separately, its batch may read the state as the earlier slices left it.
	Prepare func(*apply.State) (apply.Batch, error)
	// Computed says that Prepare computes the documents from the state. Writers then
	// queue even for a missing state, so that it seldom runs twice.
	Computed bool
	// AfterPop, if set, is given what the documents popped last, if anything. It
	// returns more documents for the same commit. It is only for Together.
	AfterPop func(apply.Value) (apply.Batch, error)
	// Label says who sent the documents that have no $log.label of their own.
	Label string
	// undoes, if the document is an undo, are the updates that it takes out.
	undoes history.Ranges
	// Checks can refuse the whole request for what the state holds.
	Checks []Check

	// Strict makes a warning fail its document, with a [*StrictError].
	Strict bool
	// Grouping says what a failed document does to the others.
	Grouping Grouping
	// Unit, if more than 1, is how many documents in a row belong together. Under
	// UntilFailure, a unit is committed whole or not at all.
	Unit int
	// SkipOK commits even if conditions skipped every document. That still
	// creates a missing state, and removes what has expired.
	SkipOK bool
	// Layout, unless it is zero, lays the whole result out anew.
	Layout apply.Layout

	// Reads are the values to return.
	Reads []Read
	// Explain asks for the changes at, above or below ExplainAt.
	Explain   bool
	ExplainAt apply.Path
	// Listener, if set, takes the warnings and changes in place of the Result,
	// for there can be more of them than fit in memory.
	Listener Listener
}

// Check looks at the state before the first document and after the last. Either
// function may be left out. If one returns an error, nothing is written.
type Check struct {
	Before, After func(*apply.State) error
}

// List returns documents that are already parsed as a batch.
func List(documents ...apply.Document) apply.Batch {
	return func(yield func([]apply.Document, error) bool) { yield(documents, nil) }
}

// Grouping says what a failed document does to the others of its request. A
// document fails by an error, as a patch can, or by a warning under Strict.
type Grouping int

const (
	// Together commits nothing, and returns the failure as the error.
	Together Grouping = iota
	// UntilFailure commits the documents before it, and sets Result.Failure. An
	// error from the batch itself is taken the same way.
	UntilFailure
	// Separately commits all the others, and gives each document an [Answer].
	Separately
)

// Read asks for one value.
type Read struct {
	Path apply.Path
	// Before takes the value as the documents found it, not as they left it.
	Before bool
	// OnlyScalar takes anything but a number, string or boolean as missing, and
	// so never pays for copying a container.
	OnlyScalar bool
}

// Listener takes the events of a request as they happen. They are provisional
// until the call returns, so it must not show them to anyone before.
type Listener interface {
	// Reset forgets all events. Each run of the request starts with it.
	Reset()
	Warning(apply.Warning)
	Change(apply.Change)
	// Flush follows the last event. If it fails, nothing is written.
	Flush() error
}
