package file

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"syscall"
	"time"

	"github.com/stateup/stateup/apply/store"
)

// waiter takes the locks of one call, which all share its timeout.
type waiter struct {
	ctx     context.Context
	timeout time.Duration
	started time.Time
}

func (w waiter) timeLeft() time.Duration { return w.timeout - time.Since(w.started) }

// lock takes an exclusive lock on a file, until it is unlocked or closed.
func (w waiter) lock(file *os.File) error { return w.lockBy(file.Name(), file, awaitLock) }

// lockBy is lock that calls await if the lock is taken. Its errors speak of name.
func (w waiter) lockBy(name string, file *os.File, await func(context.Context, *os.File) error) error {
	locked, err := tryLock(file)
	if err != nil || locked {
		return store.Failed("cannot lock "+name, err)
	}
	return w.wait(name, func(ctx context.Context) error { return await(ctx, file) })
}

// lockOwn locks one of the files that a write renames or removes. Windows cannot
// do that to an open file; there, lockState has kept other writers out already.
// Errors name the state, as the user knows nothing of these files.
func (w *writer) lockOwn(file *os.File) error {
	if !canMoveOpenFiles {
		return nil
	}
	return w.lockBy(w.path, file, awaitLock)
}

// wait runs acquire, which blocks, for the time that is left.
func (w waiter) wait(name string, acquire func(context.Context) error) error {
	if w.timeLeft() > 0 {
		ctx, cancel := context.WithTimeout(w.ctx, w.timeLeft())
		defer cancel()
		err := acquire(ctx)
		if err == nil || ctx.Err() == nil {
			return store.Failed("cannot lock "+name, err)
		}
	}
	if w.ctx.Err() != nil {
		return context.Cause(w.ctx)
	}
	const advice = "another writer holds it, or this command's caller does (as in flock %[3]s stateup ...) and is waiting for itself"
	return fmt.Errorf("%w after %v waiting for the lock on %s: "+advice, store.ErrTimeout, w.timeout, name)
}

// lockSuffix makes the name of the file by which other programs take part, as in
// flock state.json.lock COMMAND. It is theirs: we never create or delete it.
const lockSuffix = ".lock"

// takeLockFile locks STATE.lock, whatever kind of file it is. It returns nil,
// and no error, if there is none.
func (w waiter) takeLockFile(path string) (*openFile, error) {
	name := path + lockSuffix
	// NFS locks only files that are open for writing. Elsewhere reading will do.
	file, err := open(name, os.O_RDWR, 0)
	if errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EISDIR) || errors.Is(err, syscall.EROFS) {
		file, err = open(name, os.O_RDONLY, 0)
	}
	switch {
	case isAbsent(err):
		return nil, nil
	case errors.Is(err, fs.ErrPermission):
		return nil, fmt.Errorf("%w; let this user read it, or delete it when nothing is running", store.Failed("cannot lock "+name, err))
	case err != nil:
		return nil, store.Failed("cannot lock "+name, err)
	}
	if file.info.IsDir() && !canLockFolders {
		return file, nil
	}
	if err := w.lock(file.File); err != nil {
		_ = file.Close() // nothing was written through it
		return nil, err
	}
	return file, nil
}

// lockFileAppeared reports whether there is a STATE.lock other than the one held,
// which is nil for none. Whoever created it has not waited for us.
func lockFileAppeared(path string, held *openFile) bool {
	now, err := os.Stat(path + lockSuffix)
	if isAbsent(err) {
		return false
	}
	return held == nil || err != nil || !os.SameFile(held.info, now)
}
