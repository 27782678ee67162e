//go:build linux || darwin

package file

import (
	"encoding/binary"
	"errors"
	"os"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/stateup/stateup/apply/store"
)

// aclAttribute is where Linux keeps a file's ACL.
const aclAttribute = "system.posix_acl_access"

// copyAttributes gives file the extended attributes of the file at path.
func copyAttributes(file *os.File, path string, groupLost bool) (hasACL bool, err error) {
	list, err := readSized(func(into []byte) (int, error) { return unix.Listxattr(path, into) })
	if err != nil && !notAllowed(err) {
		return false, err
	}
	names := strings.FieldsFunc(string(list), func(r rune) bool { return r == 0 })
	for _, name := range names {
		if name == "security.ima" || name == "security.evm" {
			continue // signatures of the old content
		}
		value, err := readSized(func(into []byte) (int, error) { return unix.Getxattr(path, name, into) })
		if name == aclAttribute && groupLost {
			narrowOwningGroup(value)
		}
		if err == nil {
			err = unix.Fsetxattr(int(file.Fd()), name, value, 0)
		}
		// Without its ACL, the mode's group bits would open the file to its group.
		if err != nil && (name == aclAttribute || !notAllowed(err)) {
			return false, store.Failed("cannot copy the attribute "+name, err)
		}
	}
	if slices.Contains(names, aclAttribute) {
		return true, nil
	}
	// The directory may have passed on an ACL that the state does not have.
	if err := unix.Fremovexattr(int(file.Fd()), aclAttribute); err != nil && !errors.Is(err, errNoAttribute) && !notAllowed(err) {
		return false, err
	}
	return false, nil
}

// readSized calls a function that gives its result's size for an empty buffer.
func readSized(read func(into []byte) (int, error)) ([]byte, error) {
	size, err := read(nil)
	if err != nil || size == 0 {
		return nil, err
	}
	value := make([]byte, size)
	if size, err = read(value); err != nil {
		return nil, err
	}
	return value[:size], nil
}

// narrowOwningGroup limits an ACL's owning group to what others may do. After a
// header of 4 bytes, each entry is a tag, permissions and an ID, and the last
// is for others (linux/posix_acl_xattr.h).
func narrowOwningGroup(acl []byte) {
	const headerSize, entrySize, owningGroup = 4, 8, 0x04
	for at := headerSize; at+entrySize <= len(acl); at += entrySize {
		if binary.LittleEndian.Uint16(acl[at:]) == owningGroup {
			acl[at+2] &= acl[len(acl)-entrySize+2]
		}
	}
}
