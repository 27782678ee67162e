//go:build unix

package file

import (
	"context"
	"os"
	"time"
)

// A writer that waits for the state's lock mostly gets it when that file is no
// longer the state. If it let go then, every waiter would wake at every commit, only
// to wait for the next version. So it keeps that lock until it has had its turn,
// and the writers behind it sleep on.

const (
	// queueBelow is the size of state up to which that pays. An old version keeps its
	// space on the disk for as long as anybody waits for it.
	queueBelow = 4 << 20
	// queuePatience is how long a writer sleeps behind others before it tries for
	// itself. They may have been stopped, or be losing to newcomers.
	queuePatience = 250 * time.Millisecond
)

// lockState opens and locks the file that is the state, if there is one.
func (w *writer) lockState() (err error) {
	for {
		// Opening it for writing asks the system whether this user may change it.
		w.old, err = openState(w.path, os.O_RDWR|neverFollow)
		if w.old == nil {
			return err
		}
		if err := w.lockBy(w.path, w.old.File, w.awaitVersion); err != nil {
			return err
		}
		now, err := os.Lstat(w.path)
		if err == nil && os.SameFile(w.old.info, now) {
			w.old.info = now
			return nil
		}
		if w.old.info.Size() >= queueBelow || !w.old.isDeleted() {
			return &conflict{w.path, overtaken}
		}
		w.passed = append(w.passed, w.old)
	}
}

// awaitVersion is awaitLock that does not wait long for a file that is no longer the state.
func (w *writer) awaitVersion(ctx context.Context, file *os.File) error {
	acquired := startLocking(file)
	for {
		select {
		case err := <-acquired:
			return err
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(min(queuePatience, w.timeout/4)):
			if w.old.isDeleted() {
				return &conflict{w.path, overtaken}
			}
		}
	}
}

// isDeleted reports whether the file has no name left, and so is nobody's state.
func (f *stateFile) isDeleted() bool {
	now, err := f.Stat()
	return err == nil && linkCount(now) == 0
}
