package file

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/windows"

	"github.com/stateup/stateup/apply/store"
)

const (
	neverBlock  = 0
	neverFollow = 0

	canMoveOpenFiles = false
	canLockFolders   = false
)

func details(info fs.FileInfo) *syscall.Win32FileAttributeData {
	return info.Sys().(*syscall.Win32FileAttributeData)
}

func fileNumber(fs.FileInfo) uint64 { return 0 }

func linkCount(fs.FileInfo) int { return 1 }

func changeTime(info fs.FileInfo) time.Time { return info.ModTime() }

func accessTime(info fs.FileInfo) time.Time {
	return time.Unix(0, details(info).LastAccessTime.Nanoseconds())
}

func birthTime(file *openFile) (born time.Time, known bool) {
	born = time.Unix(0, details(file.info).CreationTime.Nanoseconds())
	return born, born.Unix() > 0
}

// tryLock locks a file's first byte, as other programs that lock on Windows do.
func tryLock(file *os.File) (locked bool, err error) {
	const how = windows.LOCKFILE_EXCLUSIVE_LOCK | windows.LOCKFILE_FAIL_IMMEDIATELY
	err = windows.LockFileEx(windows.Handle(file.Fd()), how, 0, 1, 0, &windows.Overlapped{})
	if errors.Is(err, windows.ERROR_LOCK_VIOLATION) {
		return false, nil
	}
	return err == nil, err
}

func awaitLock(ctx context.Context, file *os.File) error {
	return poll(ctx, func() (bool, error) { return tryLock(file) })
}

func poll(ctx context.Context, try func() (done bool, err error)) error {
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(5 * time.Millisecond):
		}
		if done, err := try(); done || err != nil {
			return err
		}
	}
}

func unlock(file *os.File) {
	_ = windows.UnlockFileEx(windows.Handle(file.Fd()), 0, 1, 0, &windows.Overlapped{}) // at worst the lock ends with the file
}

// lockState opens the file that is the state, if there is one, once its name is locked.
func (w *writer) lockState() (err error) {
	if err := w.lockName(); err != nil {
		return err
	}
	w.old, err = openState(w.path, os.O_RDWR)
	return err
}

// lockName keeps other writers out by a file beside the state that only one can
// have open, and that the system deletes when it is closed or its holder dies.
func (w *writer) lockName() error {
	if err := w.makeFolders(); err != nil {
		return err
	}
	folder, base := filepath.Split(w.path)
	name, err := windows.UTF16PtrFromString(hiddenBeside(folder+strings.ToLower(base), lockSuffix))
	if err != nil {
		return store.Failed("cannot lock "+w.path, err)
	}
	// Access is also denied for the moment in which the last holder's file is being deleted.
	const maxDenials = 100
	denials := 0
	try := func() (bool, error) {
		const unshared, flags = 0, windows.FILE_FLAG_DELETE_ON_CLOSE | windows.FILE_ATTRIBUTE_TEMPORARY
		handle, err := windows.CreateFile(name, windows.GENERIC_READ|windows.DELETE, unshared, nil, windows.OPEN_ALWAYS, flags, 0)
		switch {
		case err == nil:
			w.unlockName = func() { _ = windows.CloseHandle(handle) }
			return true, nil
		case errors.Is(err, windows.ERROR_SHARING_VIOLATION):
			denials = 0
			return false, nil
		case errors.Is(err, windows.ERROR_ACCESS_DENIED) && denials < maxDenials:
			denials++
			return false, nil
		}
		return false, cannotCreateBeside(w.path, err)
	}
	if locked, err := try(); locked || err != nil {
		return err
	}
	return w.wait(w.path, func(ctx context.Context) error { return poll(ctx, try) })
}

// flushAsIfClosed does nothing: here the draft is really closed before its rename.
func flushAsIfClosed(*os.File) error { return nil }

// renameNew is a rename that fails with fs.ErrExist where it would overwrite.
func renameNew(from, to string) error {
	fromName, err := windows.UTF16PtrFromString(from)
	if err != nil {
		return err
	}
	toName, err := windows.UTF16PtrFromString(to)
	if err != nil {
		return err
	}
	return windows.MoveFileEx(fromName, toName, windows.MOVEFILE_WRITE_THROUGH)
}

// mapFile declines: a mapped file could not be replaced.
func mapFile(*os.File, int) (data []byte, mapped bool) { return nil, false }

func unmap([]byte) {}

func startWriteBack(*os.File) {}

// syncFolder and syncOpenFolder do nothing: Windows has no call for it.
func syncFolder(string) error { return nil }

func syncOpenFolder(*os.File) error { return nil }
