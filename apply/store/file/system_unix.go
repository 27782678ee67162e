//go:build unix

package file

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

const (
	// neverBlock keeps open from waiting on a named pipe.
	neverBlock  = syscall.O_NONBLOCK
	neverFollow = syscall.O_NOFOLLOW

	canMoveOpenFiles = true
	canLockFolders   = true
)

func details(info fs.FileInfo) *syscall.Stat_t { return info.Sys().(*syscall.Stat_t) }

func fileNumber(info fs.FileInfo) uint64 { return details(info).Ino }

func linkCount(info fs.FileInfo) int { return int(details(info).Nlink) }

func flock(descriptor, how int) error {
	for {
		if err := unix.Flock(descriptor, how); !errors.Is(err, unix.EINTR) {
			return err
		}
	}
}

func tryLock(file *os.File) (locked bool, err error) {
	err = flock(int(file.Fd()), unix.LOCK_EX|unix.LOCK_NB)
	if errors.Is(err, unix.EWOULDBLOCK) {
		return false, nil
	}
	return err == nil, err
}

func awaitLock(ctx context.Context, file *os.File) error {
	select {
	case err := <-startLocking(file):
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// startLocking waits in the kernel, which cannot be called off. So it waits on a
// duplicate: a lock that comes after the file has been closed ends with that.
func startLocking(file *os.File) <-chan error {
	acquired := make(chan error, 1)
	duplicate, err := duplicateOf(file)
	if err != nil {
		acquired <- err
		return acquired
	}
	go func() {
		err := flock(duplicate, unix.LOCK_EX)
		_ = unix.Close(duplicate) // nothing was written through it
		acquired <- err
	}()
	return acquired
}

func duplicateOf(file *os.File) (int, error) {
	return unix.FcntlInt(file.Fd(), unix.F_DUPFD_CLOEXEC, 0)
}

func unlock(file *os.File) {
	_ = flock(int(file.Fd()), unix.LOCK_UN) // at worst the lock ends with the file
}

// flushAsIfClosed gets the error that some file systems report only at a close,
// and yet keeps the file's lock.
func flushAsIfClosed(file *os.File) error {
	duplicate, err := duplicateOf(file)
	if err != nil {
		return err
	}
	return unix.Close(duplicate)
}

// renameNew is a rename that fails with fs.ErrExist where it would overwrite.
func renameNew(from, to string) error {
	err := renameExclusive(from, to)
	if !notAllowed(err) {
		return err
	}
	err = os.Link(from, to)
	if err == nil {
		return os.Remove(from)
	}
	if !notAllowed(err) {
		return err
	}
	// This file system has neither. The claim still keeps our own writers apart.
	return os.Rename(from, to)
}

// mapFile returns false where the file system cannot map.
func mapFile(file *os.File, size int) (data []byte, mapped bool) {
	data, err := unix.Mmap(int(file.Fd()), 0, size, unix.PROT_READ, unix.MAP_SHARED|mapAtOnce)
	return data, err == nil
}

func unmap(data []byte) {
	_ = unix.Munmap(data) // it fails only for what was not mapped
}

func syncFolder(path string) error {
	folder, err := os.OpenFile(path, os.O_RDONLY|neverBlock, 0)
	if err != nil {
		return err
	}
	defer folder.Close()
	return syncOpenFolder(folder)
}

func syncOpenFolder(folder *os.File) error {
	err := folder.Sync()
	if errors.Is(err, unix.EINVAL) || errors.Is(err, errors.ErrUnsupported) {
		return nil // this file system has no way to sync a directory
	}
	return err
}

// notAllowed tells a refusal from a failure. EINVAL is a flag that this file
// system does not know, or an ID that this user namespace does not have.
func notAllowed(err error) bool {
	return errors.Is(err, fs.ErrPermission) || errors.Is(err, errors.ErrUnsupported) || errors.Is(err, unix.EINVAL)
}
