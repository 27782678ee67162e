package txn

import (
	"context"
	"time"

	"github.com/stateup/stateup/apply"
	"github.com/stateup/stateup/apply/store"
)

// DefaultLockTimeout is how long a new Handle waits for other writers.
const DefaultLockTimeout = time.Minute

// Handle is a stored state to read and to change. It is not safe for concurrent
// use, but any number of handles, in any processes, may share one state.
type Handle struct {
	Source
	// LockTimeout is how long to wait for other writers; 0 tries once.
	LockTimeout time.Duration
	// KeepOpen keeps the state open from one Commit to the next, so that it is
	// seldom checked again unless somebody else has written it. That costs a copy of it.
	KeepOpen bool

	stored store.State
	kept   openState
}

// New returns a handle on a stored state. name identifies it in messages.
func New(name string, stored store.State) *Handle {
	return &Handle{Source: *NewSource(name, stored), LockTimeout: DefaultLockTimeout, stored: stored}
}

// Commit applies the request under the state's lock, and replaces the state by
// the result in one atomic step. A missing state is created. Nothing is written
// if nothing changed, or if every document was skipped.
func (h *Handle) Commit(ctx context.Context, request Request) (Result, error) {
	var toKeep openState
	result, err := h.update(ctx, request, func(old store.Version, result *Result) (store.Write, error) {
		opened, err := h.openLocked(old)
		if err != nil {
			return store.Write{}, err
		}
		r := newRun(&h.Source, request, opened.state, old.Bytes, result)
		r.storedRevision = opened.revision
		write, err := h.commitRun(old, r)
		toKeep = opened.after(r, write)
		return write, err
	})
	if h.KeepOpen && err == nil {
		h.kept = toKeep
	}
	return result, err
}

// commitRun executes a run on old, and returns what to store.
func (h *Handle) commitRun(old store.Version, r *run) (write store.Write, err error) {
	r.result.FoundSize = len(old.Bytes)
	if r.recorder, err = h.beginRecording(old, r.state.Now()); err != nil {
		return store.Write{}, err
	}
	if err := r.execute(); err != nil {
		return store.Write{}, err
	}
	return r.commit(old)
}

// commit returns what to store for a run that has been executed on old. Here the
// commit is whole: its time is r.state.Now(), and its documents are those that
// went through r.accept.
func (r *run) commit(old store.Version) (write store.Write, err error) {
	if !r.goesAhead() {
		return store.Write{}, nil
	}
	if !old.Exists || r.changed() || r.request.Layout != (apply.Layout{}) {
		if write.Pieces, err = r.state.Render(r.request.Layout); err != nil {
			return store.Write{}, err
		}
	}
	if r.recorder != nil {
		write.Record, err = r.recorder.Finish(write.Pieces, r.request.Layout)
	}
	return write, r.source.about(err)
}

// Replace stores what the request makes of another state, whether or not
// anything changed. It takes the lock before it reads source, so the two may be
// the same state.
func (h *Handle) Replace(ctx context.Context, source *Source, request Request) (Result, error) {
	return h.update(ctx, request, func(old store.Version, result *Result) (store.Write, error) {
		var err error
		*result, err = source.Render(ctx, request)
		text := result.Text
		result.Text = nil
		if err != nil {
			return store.Write{}, err
		}
		record, err := h.recordReplacement(old, text, request.Label)
		return store.Write{Pieces: text, Record: record}, err
	})
}

// Delete removes the state and its history, under the lock. If there was no
// state, the outcome is NotWritten and there is no error.
func (h *Handle) Delete(ctx context.Context) (store.Outcome, error) {
	h.OnProgress(Progress{Stage: Writing, Name: h.Name})
	return h.stored.Delete(ctx, h.LockTimeout)
}

// update runs change under the lock, each time with an empty result.
func (h *Handle) update(ctx context.Context, request Request, change func(store.Version, *Result) (store.Write, error)) (Result, error) {
	if request.Computed {
		ctx = store.Exclusive(ctx)
	}
	var result Result
	h.OnProgress(Progress{Stage: Locking, Name: h.Name})
	outcome, err := h.stored.Update(ctx, h.LockTimeout, func(old store.Version) (store.Write, error) {
		result = Result{}
		write, err := change(old, &result)
		if err != nil {
			return store.Write{}, err
		}
		if len(write.Pieces) > 0 || !write.Record.IsEmpty() {
			h.OnProgress(Progress{Stage: Writing, Name: h.Name})
		}
		return write, nil
	})
	result.Outcome = outcome
	return result, err
}
