package txn

import (
	"errors"

	"github.com/stateup/stateup/apply"
)

// applyTogether goes on after a warning even under Strict, so that one call
// shows them all.
func (r *run) applyTogether(batch apply.Batch) error {
	var firstFailure error
	for documents, err := range batch {
		if err != nil {
			return err
		}
		report, err := r.apply(documents, r.events.Warning, r.events.Change)
		if _, isStrict := errors.AsType[*StrictError](err); err != nil && !isStrict {
			return err
		}
		if firstFailure == nil {
			firstFailure = err
		}
		r.accept(documents, report)
	}
	return firstFailure
}

// applyUntilFailure expects no failure, and so applies whole slices. If there is
// one, it starts again and stops short of it.
func (r *run) applyUntilFailure(batch apply.Batch) error {
	var failure error
	var failedAt int
	var reasons []apply.Warning // the failed document's own warnings
	onWarning := func(warning apply.Warning) {
		r.events.Warning(warning)
		if r.request.Strict && (len(reasons) == 0 || warning.Document == reasons[0].Document) {
			reasons = append(reasons, warning)
		}
	}
	for documents, err := range batch {
		if err != nil {
			r.result.Failure = err
			return nil
		}
		before := r.seen
		report, err := r.apply(documents, onWarning, r.events.Change)
		if err == nil {
			r.accept(documents, report)
			continue
		}
		index, found := failedDocument(err)
		if !found {
			return err
		}
		failure, failedAt = err, before+index
		break
	}
	if failure == nil {
		return nil
	}
	failedAt -= failedAt % max(r.request.Unit, 1)
	if err := r.restart(); err != nil {
		return err
	}
	batch, err := r.documents() // the old ones may have been prepared from the old state
	if err != nil {
		return err
	}
	if err := r.applyTogether(firstOf(batch, failedAt)); err != nil {
		return err
	}
	for _, warning := range reasons {
		r.events.Warning(warning)
	}
	r.result.Failure = failure
	return nil
}

// failedDocument returns the index, in its slice, of the document that err is about.
func failedDocument(err error) (index int, found bool) {
	if strict, ok := errors.AsType[*StrictError](err); ok {
		return strict.Document, true
	}
	if patch, ok := errors.AsType[*apply.PatchError](err); ok {
		return patch.Document, true
	}
	return 0, false
}

// firstOf returns the first count documents of a batch.
func firstOf(batch apply.Batch, count int) apply.Batch {
	return func(yield func([]apply.Document, error) bool) {
		left := count
		for documents, err := range batch {
			documents = documents[:min(left, len(documents))]
			left -= len(documents)
			if !yield(documents, err) || left == 0 {
				return
			}
		}
	}
}

// applySeparately applies one document at a time, and takes back each that fails.
func (r *run) applySeparately(batch apply.Batch) error {
	for documents, err := range batch {
		if err != nil {
			return err
		}
		// The documents of the slice before are gone, and cannot be replayed.
		if err := r.rebase(); err != nil {
			return err
		}
		for i := range documents {
			answer, err := r.applyAlone(documents[i : i+1])
			if err != nil {
				return err
			}
			r.result.Answers = append(r.result.Answers, answer)
		}
	}
	return nil
}

func (r *run) applyAlone(document []apply.Document) (Answer, error) {
	var answer Answer
	onWarning := func(warning apply.Warning) {
		answer.Warned++
		r.events.Warning(warning)
	}
	// Changes are held back, as those of a failed document never happened.
	var changes []apply.Change
	onChange := func(change apply.Change) { changes = append(changes, change) }

	values := r.readBefore()
	revision := r.state.Revision()
	report, failure := r.apply(document, onWarning, onChange)
	if failure != nil {
		answer.Status, answer.Failure = Refused, failure
		if _, isOwn := failedDocument(failure); isOwn && r.state.Revision() == revision {
			return answer, nil // it failed before it changed anything
		}
		return answer, r.takeBack()
	}
	for _, change := range changes {
		r.events.Change(change)
	}
	r.accept(document, report)
	r.sinceBase = append(r.sinceBase, document...)
	if report.Skipped > 0 {
		answer.Status = Skipped
	}
	answer.Values = r.readAfter(values)
	return answer, nil
}

// takeBack rebuilds the state without the document that has just failed.
func (r *run) takeBack() error {
	if err := r.reopen(); err != nil {
		return err
	}
	if _, err := r.state.Apply(r.sinceBase, apply.Options{}); err != nil {
		return err
	}
	return r.rebase()
}

// rebase makes the state as it is the base, so that no document is replayed
// twice, however many fail.
func (r *run) rebase() error {
	if len(r.sinceBase) == 0 {
		return nil
	}
	text, err := r.state.Render(apply.Layout{})
	r.base, r.sinceBase = text.Bytes(), nil
	return err
}
