// Package engine applies checked documents to a tree: the update language, and
// the two kinds of patch.
//
// commands.go is the table of commands, and family_*.go are their functions. A
// run walks a document's members with a cursor in step in the state.
//
// What must remain true:
//   - A command that fails changes nothing and creates nothing. So it checks
//     first, and writes last.
//   - A member is created, replaced or removed only through the cursor, which
//     looks after deadlines, the reserved key and the size limit. A command may
//     change a scalar, or what is in a list, on its target directly. One whose
//     target is an object may also remove and rename members of that.
//   - A command keeps no node or value after it returns.
//   - Warnings, changes and errors alias neither the state nor the documents.
//   - Applying documents together gives what applying them one by one does.
package engine

import (
	"errors"
	"time"

	"github.com/stateup/stateup/apply/internal/expiry"
	"github.com/stateup/stateup/apply/internal/keypath"
	"github.com/stateup/stateup/apply/internal/tree"
	"github.com/stateup/stateup/apply/internal/update"
)

// Options adjust how documents are applied.
type Options struct {
	// Explain asks for the changes at, above or below ExplainAt.
	Explain   bool
	ExplainAt keypath.Path
	// WholeValues leaves the values in changes unclipped.
	WholeValues bool
	// Label says who sent the documents that have no label of their own.
	Label string
	// OnWarning and OnChange, if set, take those events in place of the Report.
	OnWarning func(Warning)
	OnChange  func(Change)
	// OnPop, if set, is given a copy of each element that $list.pop removes.
	OnPop func(Value)
}

// Engine applies documents to one state.
type Engine struct {
	at      cursor
	heights tree.Heights
	run     run // kept here, so that a call for one document allocates nothing
}

// New returns an engine for a tree with those deadlines.
func New(t *tree.Tree, deadlines *expiry.Deadlines) *Engine {
	return &Engine{at: newCursor(t, deadlines), heights: tree.Heights{}}
}

// run is one call of Continue.
type run struct {
	at      *cursor
	heights tree.Heights
	options Options
	time    time.Time

	document   *update.Document
	lines      update.LineCounter
	label      *string // the document's, once it has been needed
	explaining bool    // off inside a step that is explained as a whole

	report Report
	err    error // ends the run
}

// Continue applies the documents in order, and adds what came of them to report.
// After an error the state is half changed, and must be dropped.
func (e *Engine) Continue(report *Report, documents []update.Document, now time.Time, options Options) error {
	r := &e.run
	*r = run{at: &e.at, heights: e.heights, options: options, time: now, explaining: options.Explain, report: *report}
	err := r.applyAll(documents)
	*report = r.report
	return err
}

func (r *run) applyAll(documents []update.Document) error {
	r.explainExpired()
	for i := range documents {
		r.document, r.label = &documents[i], nil
		applied := r.applyDocument(update.Root(r.document))
		switch {
		case r.at.budget.exceeded:
			return ErrResultTooLarge
		case r.err != nil:
			return r.err
		case applied:
			r.report.Applied++
		default:
			r.report.Skipped++
		}
	}
	return r.err
}

func (r *run) applyDocument(root update.Member) (applied bool) {
	switch r.document.Format() {
	case update.MergePatch:
		r.mergePatch(root)
	case update.JSONPatch:
		r.jsonPatch(root)
	case update.Records:
		r.err = errors.New("a record is no update; fill a Template with it")
	default:
		if r.check(root, r.explaining) != met {
			return false
		}
		r.update(root)
	}
	return true
}

// stopped reports whether the run has met an error, and is only returning.
func (r *run) stopped() bool { return r.err != nil || r.at.budget.exceeded }

func (r *run) cursor() *cursor { return r.at }

func (r *run) now() time.Time { return r.time }
