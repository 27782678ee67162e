package file

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"github.com/stateup/stateup/apply/store"
)

func (s state) Update(ctx context.Context, timeout time.Duration, change store.Change) (store.Outcome, error) {
	return s.locked(ctx, timeout, func(w *writer) (store.Outcome, error) {
		write, err := w.prepare(change)
		if err != nil || w.draft == nil && write.IsEmpty() {
			return store.NotWritten, err
		}
		return w.commit(write)
	})
}

// prepare does all that reads the old version: it runs change, writes the draft
// if the state is to be replaced, and makes the record's first appends.
func (w *writer) prepare(change store.Change) (record store.RecordWrite, err error) {
	if w.old == nil {
		return w.writeAhead(store.Version{Record: w.history}, change)
	}
	err = w.old.guard(func() error {
		if err := w.loadOld(); err != nil {
			return err
		}
		record, err = w.writeAhead(w.old.version(w.history), change)
		return err
	})
	return record, err
}

func (w *writer) loadOld() error {
	const mayMap = true
	if w.isOutput { // whatever it holds is to be replaced
		return w.old.load(mayMap)
	}
	return w.old.loadState(w.ctx, mayMap)
}

func (w *writer) writeAhead(old store.Version, change store.Change) (store.RecordWrite, error) {
	write, err := change(old)
	if err != nil {
		return store.RecordWrite{}, err
	}
	replaces := write.Changes(old) || w.isOutput && len(write.Pieces) > 0
	if !replaces && write.Record.IsEmpty() {
		if w.old != nil { // the caller will rely on what it has read
			err = w.old.checkStill()
		}
		return store.RecordWrite{}, err
	}
	if err := w.takeClaim(); err != nil {
		return store.RecordWrite{}, err
	}
	if replaces {
		if err := w.writeDraft(write.Pieces); err != nil {
			return store.RecordWrite{}, err
		}
	}
	return write.Record, w.startRecord(write.Record)
}

// commit takes the step that cannot be taken back, and those that follow it.
func (w *writer) commit(record store.RecordWrite) (store.Outcome, error) {
	if w.ctx.Err() != nil {
		return store.NotWritten, store.Failed("cannot write "+w.path, context.Cause(w.ctx))
	}
	if err := w.checkCurrent(); err != nil {
		return store.NotWritten, err
	}
	if w.draft == nil {
		return w.commitRecord(record)
	}
	if err := w.publish(); err != nil {
		return store.NotWritten, err
	}
	w.history.keep()
	if err := w.settle("written"); err != nil {
		return store.Unknown, err
	}
	w.history.appendAfter(record.After)
	_, _ = w.history.remove(record.Remove) // the commit stands; a later one removes the rest
	return store.Written, nil
}

// commitRecord ends a commit that leaves the state's bytes alone.
func (w *writer) commitRecord(record store.RecordWrite) (store.Outcome, error) {
	w.history.keep()
	w.history.appendAfter(record.After)
	removed, err := w.history.remove(record.Remove)
	switch {
	case err == nil || len(record.Before)+len(record.After) > 0:
		return store.Written, nil
	case removed > 0:
		return store.Unknown, err
	default:
		return store.NotWritten, err
	}
}

// settle follows the call that replaced or removed the state, and makes it last.
func (w *writer) settle(done string) error {
	overlapped := lockFileAppeared(w.path, w.lockFile)
	w.unlockOld()
	w.dropClaim()
	// The change is in the directory, and lasts only once that is synced.
	if err := syncFolder(folderOf(w.path)); err != nil {
		return store.Failed(fmt.Sprintf("%s was %s, but that may not survive a power cut: cannot sync its directory", w.path, done), err)
	}
	if overlapped {
		const format = "%s was %s, but another program created %[1]s%[3]s at that very moment, and may write over it"
		return fmt.Errorf(format, w.path, done, lockSuffix)
	}
	return nil
}

func (s state) Delete(ctx context.Context, timeout time.Duration) (store.Outcome, error) {
	return s.locked(ctx, timeout, (*writer).delete)
}

// delete removes the state before its history, so that a failure to remove it loses nothing.
func (w *writer) delete() (store.Outcome, error) {
	parts, err := w.history.Parts()
	if err != nil {
		return store.NotWritten, err
	}
	if w.old == nil && len(parts) == 0 {
		return store.NotWritten, nil
	}
	if err := w.checkCurrent(); err != nil {
		return store.NotWritten, err
	}
	if w.old == nil {
		return w.commitRecord(store.RecordWrite{Remove: parts})
	}
	w.closeOldIfInTheWay()
	err = os.Remove(w.path)
	if errors.Is(err, fs.ErrNotExist) {
		return store.NotWritten, &conflict{w.path, replaced}
	}
	if err != nil {
		return store.NotWritten, store.Failed("cannot remove "+w.path, err)
	}
	if err := w.settle("removed"); err != nil {
		return store.Unknown, err
	}
	_, err = w.history.remove(parts)
	return store.Written, err
}

func (w *writer) closeOldIfInTheWay() {
	if w.old != nil && !canMoveOpenFiles {
		_ = w.old.Close() // nothing was written through it
	}
}
