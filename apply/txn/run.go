package txn

import (
	"github.com/stateup/stateup/apply"
	"github.com/stateup/stateup/apply/history"
)

// run is one attempt at a request, on a state that is open.
type run struct {
	source  *Source
	request Request
	result  *Result
	events  Listener
	state   *apply.State
	// recorder is nil unless the run is a commit to a tracked state.
	recorder *history.Recorder
	// origin is what it is told of the documents that are being applied.
	origin history.Origin

	// base is text that gives the state as it is now, once sinceBase is applied to
	// it again. That is how a failed document is taken back.
	base      []byte
	sinceBase []apply.Document
	reopened  bool

	// storedRevision is the state's revision while it is what the store holds.
	storedRevision int

	seen int // documents so far, failed ones too
	size int // of their text
}

func newRun(source *Source, request Request, state *apply.State, text []byte, result *Result) *run {
	r := &run{source: source, request: request, result: result, events: request.Listener, state: state, base: text}
	r.origin = history.Origin{Label: request.Label, IsComputed: request.Computed, Undoes: request.undoes}
	if r.events == nil {
		r.events = collector{result}
	}
	return r
}

// execute applies the request to the state, and fills in the result.
func (r *run) execute() error {
	r.events.Reset()
	if err := r.checkBefore(); err != nil {
		return err
	}
	batch, err := r.documents()
	if err != nil {
		return err
	}
	if r.request.Grouping == Separately {
		err = r.applySeparately(batch)
	} else {
		err = r.applyAsOne(batch)
	}
	if err != nil {
		return err
	}
	if err := r.checkAfter(); err != nil {
		return err
	}
	return r.events.Flush()
}

func (r *run) checkBefore() error {
	for _, check := range r.request.Checks {
		if check.Before == nil {
			continue
		}
		if err := check.Before(r.state); err != nil {
			return err
		}
	}
	return nil
}

func (r *run) checkAfter() error {
	for _, check := range r.request.Checks {
		if check.After == nil {
			continue
		}
		if err := check.After(r.state); err != nil {
			return err
		}
	}
	return nil
}

// applyAsOne takes the request's values around all of its documents.
func (r *run) applyAsOne(batch apply.Batch) error {
	applyAll := r.applyTogether
	if r.request.Grouping == UntilFailure {
		applyAll = r.applyUntilFailure
	}
	values := r.readBefore()
	if err := applyAll(batch); err != nil {
		return err
	}
	if err := r.applyAfterPop(); err != nil {
		return err
	}
	r.result.Values = r.readAfter(values)
	return nil
}

func (r *run) applyAfterPop() error {
	if r.request.AfterPop == nil || !r.result.Popped.Exists() {
		return nil
	}
	batch, err := r.request.AfterPop(r.result.Popped)
	if err != nil {
		return err
	}
	r.origin.HoldsPopped = true
	return r.applyTogether(batch)
}

// restart forgets every document that has been applied.
func (r *run) restart() error {
	r.events.Reset()
	*r.result = Result{FoundSize: r.result.FoundSize}
	r.seen = 0
	if r.recorder != nil {
		r.recorder.Reset()
	}
	return r.reopen()
}

// reopen takes the state back to its base.
func (r *run) reopen() error {
	state, err := apply.Open(r.source.Name, r.base, r.state.Now())
	if err != nil {
		return err
	}
	r.state, r.reopened = state, true
	return nil
}

func (r *run) documents() (apply.Batch, error) {
	batch := r.request.Documents
	if r.request.Prepare != nil {
		var err error
		if batch, err = r.request.Prepare(r.state); err != nil {
			return nil, err
		}
	}
	if batch == nil {
		return List(), nil
	}
	return batch, nil
}

// apply applies some of the request's documents.
func (r *run) apply(documents []apply.Document, onWarning func(apply.Warning), onChange func(apply.Change)) (apply.Report, error) {
	r.source.OnProgress(Progress{Stage: Applying, Name: r.source.Name, Documents: r.seen})
	var first *apply.Warning
	report, err := r.state.Apply(documents, apply.Options{
		Explain:   r.request.Explain,
		ExplainAt: r.request.ExplainAt,
		Label:     r.request.Label,
		OnChange:  onChange,
		OnWarning: func(warning apply.Warning) {
			if first == nil {
				first = new(warning)
			}
			onWarning(warning)
		},
	})
	r.seen += len(documents)
	for i := range documents {
		r.size += documents[i].Size()
	}
	if err == nil && r.request.Strict && first != nil {
		err = &StrictError{*first}
	}
	return report, err
}

// accept counts documents in. Every document that a commit holds comes through
// here, in order, unless restart follows; the slice is valid only during the call.
func (r *run) accept(documents []apply.Document, report apply.Report) {
	r.result.Applied += report.Applied
	r.result.Skipped += report.Skipped
	if r.recorder != nil {
		r.recorder.Add(documents, r.origin)
	}
	if r.request.Grouping == UntilFailure && len(documents) > 0 {
		r.result.LastSource, r.result.LastLine = documents[len(documents)-1].End()
	}
	if report.Popped.Exists() {
		r.result.Popped = report.Popped
	}
}

// goesAhead reports whether an executed run is to be committed.
func (r *run) goesAhead() bool {
	if r.result.AllSkipped() {
		return r.request.SkipOK
	}
	isEmpty := r.seen == 0 && r.result.Failure == nil
	return r.result.Applied > 0 || isEmpty
}

// changed reports whether the state may differ from the one that was read.
func (r *run) changed() bool { return r.reopened || r.state.Revision() != r.storedRevision }

// readBefore returns a place for each of the request's values, with those filled
// in that are wanted from before the documents.
func (r *run) readBefore() []apply.Value {
	values := make([]apply.Value, len(r.request.Reads))
	for i, read := range r.request.Reads {
		if read.Before {
			values[i] = r.read(read)
		}
	}
	return values
}

// readAfter fills in the rest.
func (r *run) readAfter(values []apply.Value) []apply.Value {
	for i, read := range r.request.Reads {
		if !read.Before {
			values[i] = r.read(read)
		}
	}
	return values
}

func (r *run) read(read Read) apply.Value {
	value := r.state.Get(read.Path)
	if read.OnlyScalar && !value.IsScalar() {
		return apply.Value{}
	}
	return value.Copy()
}

// collector is the listener that keeps events in the result.
type collector struct{ result *Result }

func (c collector) Reset() { c.result.Warnings, c.result.Changes = nil, nil }

func (c collector) Warning(w apply.Warning) { c.result.Warnings = append(c.result.Warnings, w) }

func (c collector) Change(change apply.Change) { c.result.Changes = append(c.result.Changes, change) }

func (collector) Flush() error { return nil }
