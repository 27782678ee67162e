//go:build linux || darwin

package file

import (
	"errors"
	"io/fs"
	"os"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/stateup/stateup/apply/store"
)

// neverBlock keeps open from waiting on a named pipe.
const neverBlock = syscall.O_NONBLOCK

func fileNumber(info fs.FileInfo) uint64 { return info.Sys().(*syscall.Stat_t).Ino }

// mapFile returns nil where the file system cannot map.
func mapFile(file *os.File, size int) *contents {
	data, err := unix.Mmap(int(file.Fd()), 0, size, unix.PROT_READ, unix.MAP_SHARED|mapAtOnce)
	if err != nil {
		return nil
	}
	return &contents{Version: store.Version{Bytes: data, Exists: true}, release: func() { _ = unix.Munmap(data) }}
}

func syncFolder(folder string) error {
	file, err := os.Open(folder)
	if err != nil {
		return err
	}
	defer file.Close()
	if err := file.Sync(); !errors.Is(err, unix.EINVAL) && !errors.Is(err, errors.ErrUnsupported) {
		return err
	}
	return nil // this file system has no way to sync a directory
}

// copyAccess gives file the mode, and the owner, group, extended attributes and
// ACL of the state at path, as far as this user may.
func copyAccess(file *os.File, path string, state fs.FileInfo, mode fs.FileMode) error {
	owner := state.Sys().(*syscall.Stat_t)
	// Only root may give a file away, but a member may give it to the group.
	err := file.Chown(int(owner.Uid), int(owner.Gid))
	if notAllowed(err) {
		mode &^= fs.ModeSetuid
		err = file.Chown(-1, int(owner.Gid))
	}
	groupLost := notAllowed(err)
	if err != nil && !groupLost {
		return err
	}
	// The ACL goes first: a mode's group bits would open an inherited one.
	hasACL, err := copyAttributes(file, path, groupLost)
	if err != nil {
		return err
	}
	if groupLost {
		// Our own group must get no more than any stranger had.
		if mode &^= fs.ModeSetgid; !hasACL {
			mode &^= 0o070 &^ (mode << 3)
		}
	}
	if err := file.Chmod(mode); !notAllowed(err) {
		return err
	}
	return nil
}

// notAllowed tells a refusal from a failure. EINVAL is an ID that this user
// namespace does not have.
func notAllowed(err error) bool {
	return errors.Is(err, fs.ErrPermission) || errors.Is(err, errors.ErrUnsupported) || errors.Is(err, unix.EINVAL)
}
