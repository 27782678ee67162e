package apply

import "github.com/stateup/stateup/apply/internal/engine"

// Options adjust one call of [State.Apply]:
//
//	Explain, ExplainAt    ask for the changes at, above or below a path
//	WholeValues           leaves the values in changes unclipped
//	Label                 says who sent the documents that have no $log.label
//	OnWarning, OnChange   take those events in place of the Report, which keeps at most four million
//	OnPop                 is given each element that $list.pop removes
type Options = engine.Options

// Report is what came of applying documents: how many were Applied and Skipped,
// the Warnings and how many were Warned, the Changes if they were asked for, and
// the last element Popped.
type Report = engine.Report

// Place is where something happened: the Source, Line, Document and Label in
// the updates, the Path in the state, and the Command.
type Place = engine.Place

// Warning is a command that failed, or a condition that could not be decided:
// a Place and a Message.
type Warning = engine.Warning

// PatchError is the Warning of an operation of a patch, which stops the call.
// TestFailed marks a "test" that was false.
type PatchError = engine.PatchError

// Change is one event, for people: a Place, a Kind, and the Old and New values
// and the command's Argument as JSON, clipped if long.
type Change = engine.Change

// The kinds of change.
const (
	ValueChanged    = engine.ValueChanged    // Old became New
	DeadlineChanged = engine.DeadlineChanged // Old and New are times
	Skipped         = engine.Skipped         // the condition was not true of Old, so its document was skipped
	Expired         = engine.Expired         // Old had passed its deadline; there is no source
)
