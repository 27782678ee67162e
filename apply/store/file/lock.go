package file

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"github.com/gofrs/flock"

	"github.com/stateup/stateup/apply/store"
)

// lock takes the lock of the state at path, and returns its release.
// seen describes the state, if there is one.
func lock(ctx context.Context, path string, seen fs.FileInfo, timeout time.Duration) (func(), error) {
	file, locked, err := tryLock(path, seen)
	if err != nil {
		return nil, err
	}
	unlock := func() { _ = file.Unlock() } // at worst the lock ends with the process
	if locked {
		return unlock, nil
	}
	const advice = "another writer holds it, or this command's caller does (as in flock %[3]s stateup ...) and is waiting for itself"
	timedOut := fmt.Errorf("%w after %v waiting for the lock %s: "+advice, store.ErrTimeout, timeout, file.Path())
	if timeout <= 0 {
		return nil, timedOut
	}
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, timedOut)
	defer cancel()
	// A blocked flock cannot be called off, so one that comes too late lets go.
	acquired := make(chan error)
	go func() {
		select {
		case acquired <- file.Lock():
		case <-ctx.Done():
			unlock()
		}
	}()
	select {
	case err := <-acquired:
		if err != nil {
			return nil, store.Failed("cannot lock "+file.Path(), err)
		}
		return unlock, nil
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

func tryLock(path string, seen fs.FileInfo) (file *flock.Flock, locked bool, err error) {
	name := path + ".lock"
	// NFS locks only files that are open for writing. Elsewhere reading will do.
	access := os.O_RDWR
	for attempt := 0; ; attempt++ {
		file = flock.New(name, flock.SetFlag(access|neverBlock))
		switch locked, err = file.TryLock(); {
		case err == nil:
			return file, locked, nil
		case errors.Is(err, fs.ErrNotExist) && attempt == 0:
			if err := createLock(name, path, seen); err != nil {
				return nil, false, err
			}
		case errors.Is(err, fs.ErrPermission) && attempt < 6:
			// Another user may have just created it, and be about to share it.
			access = os.O_RDONLY
			time.Sleep(time.Duration(attempt*attempt) * 2 * time.Millisecond)
		case errors.Is(err, fs.ErrPermission):
			return nil, false, fmt.Errorf("%w; it needs the same owner and permissions as the state", store.Failed("cannot lock "+name, err))
		default:
			return nil, false, store.Failed("cannot lock "+name, err)
		}
	}
}

// createLock creates the lock file so that whoever may write the state can lock it.
func createLock(name, path string, seen fs.FileInfo) error {
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, creationMode(seen))
	if errors.Is(err, fs.ErrExist) {
		return nil
	} else if err != nil {
		return cannotCreateBeside(path, err)
	}
	if seen != nil {
		// The owner can always open it, should the state become writable later.
		err = copyAccess(file, path, seen, seen.Mode().Perm()|0o600)
	}
	if err = cmp.Or(err, file.Close()); err != nil {
		return store.Failed("cannot set up "+name, err)
	}
	return nil
}

// creationMode keeps a new file private until it has the state's own access
// rights. Without a state, the umask decides.
func creationMode(state fs.FileInfo) fs.FileMode {
	if state == nil {
		return 0o666
	}
	return 0o600
}

func cannotCreateBeside(path string, err error) error {
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return store.Failed(fmt.Sprintf("cannot write %s, as its directory does not exist", path), err)
	case errors.Is(err, fs.ErrPermission):
		return store.Failed(fmt.Sprintf("cannot write %s, as its directory is not writable", path), err)
	}
	return store.Failed("cannot write "+path, err)
}
