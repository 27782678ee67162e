package file

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/stateup/stateup/apply/store"
)

// writer is one attempt to change a state, and all that it holds.
type writer struct {
	state
	waiter
	path string // where the state's name leads

	lockFile   *openFile // STATE.lock, or nil if there is none
	unlockName func()
	old        *stateFile   // nil for a new state
	passed     []*stateFile // older versions, whose locks hold back the writers behind this one
	history    *record
	claim      *openFile // nil until the writer is about to write
	draft      *draft    // likewise
}

// spareAttempts is how often a writer starts again although its time is up.
// Otherwise slow work that waited for nobody could end as a timeout.
const spareAttempts = 3

// locked runs work with the state's locks held, and again after each conflict.
func (s state) locked(ctx context.Context, timeout time.Duration, work func(*writer) (store.Outcome, error)) (store.Outcome, error) {
	wait := waiter{ctx: ctx, timeout: timeout, started: time.Now()}
	var policy retries
	lateAttempts := 0
	for {
		outcome, err := s.attempt(wait, work)
		again, err := policy.after(ctx, err)
		if again == nil {
			return outcome, err
		}
		if again.cause == rewritten || wait.timeLeft() > 0 {
			continue
		}
		lateAttempts++
		if lateAttempts > spareAttempts || timeout == 0 && again.cause != overtaken {
			return store.NotWritten, fmt.Errorf("%w after %v: %s", store.ErrTimeout, timeout, again.Error())
		}
	}
}

func (s state) attempt(wait waiter, work func(*writer) (store.Outcome, error)) (store.Outcome, error) {
	path, err := resolve(s.name)
	if err != nil {
		return store.NotWritten, err
	}
	w := &writer{state: s, waiter: wait, path: path, unlockName: func() {}}
	w.history = &record{stateName: path, checkState: w.checkCurrent, lock: w.lockOwn}
	defer w.release()
	if err := w.acquire(); err != nil {
		return store.NotWritten, err
	}
	return work(w)
}

// acquire takes the locks. A new state has none of its own, so its writers race,
// and all but one start again; unless they ask to queue.
func (w *writer) acquire() (err error) {
	if w.lockFile, err = w.takeLockFile(w.path); err != nil {
		return err
	}
	if err := w.lockState(); err != nil {
		return err
	}
	if err := w.clearLeftovers(); err != nil {
		return err
	}
	if w.old == nil && store.IsExclusive(w.ctx) {
		return w.queueToCreate()
	}
	if lockFileAppeared(w.path, w.lockFile) {
		return &conflict{w.path, overtaken}
	}
	return nil
}

func (w *writer) queueToCreate() error {
	err := w.takeClaim()
	if err == nil {
		err = w.checkCurrent()
	}
	if _, isConflict := errors.AsType[*conflict](err); isConflict {
		return &conflict{w.path, overtaken}
	}
	return err
}

// checkCurrent fails if what was read is no longer the state, or if another
// program may have started on it.
func (w *writer) checkCurrent() error {
	if err := checkIs(w.path, w.old); err != nil {
		return err
	}
	if lockFileAppeared(w.path, w.lockFile) {
		return &conflict{w.path, lockAppeared}
	}
	return nil
}

// unlockOld lets the writers that wait for an old version move on.
func (w *writer) unlockOld() {
	if w.old != nil && canMoveOpenFiles {
		unlock(w.old.File) // closing would not do, while it is mapped
	}
	for _, older := range w.passed {
		older.close()
	}
	w.passed = nil
}

// release removes what the attempt has created, and gives up its locks.
func (w *writer) release() {
	if w.draft != nil {
		w.draft.discard()
	}
	w.dropClaim()
	w.history.close()
	if w.draft != nil {
		w.draft.unlock()
	}
	w.unlockOld()
	w.unlockName()
	if w.lockFile != nil {
		unlock(w.lockFile.File)
		_ = w.lockFile.Close() // nothing was written through it
	}
	// Freeing the old version can take a while, so it comes after the locks.
	if w.old != nil {
		w.old.close()
	}
}
