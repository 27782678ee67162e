//go:build linux || darwin

package file

import (
	"errors"
	"os"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/stateup/stateup/apply/store"
)

// Linux keeps a file's ACL, and the one that a folder passes on, in these.
const (
	aclAttribute        = "system.posix_acl_access"
	defaultACLAttribute = "system.posix_acl_default"
)

// copyAttributes gives file the extended attributes of model, except for its ACL,
// which it returns.
func copyAttributes(file, model *os.File) (acl, error) {
	all, err := readSized(func(into []byte) (int, error) { return unix.Flistxattr(int(model.Fd()), into) })
	if err != nil && !notAllowed(err) {
		return nil, err
	}
	var list acl
	for name := range strings.FieldsFuncSeq(string(all), func(r rune) bool { return r == 0 }) {
		if name == "security.ima" || name == "security.evm" {
			continue // signatures of the old content
		}
		value, err := getAttribute(model, name)
		if name == aclAttribute {
			list = value
		} else if err == nil {
			err = unix.Fsetxattr(int(file.Fd()), name, value, 0)
		}
		// Without its ACL, the mode's group bits would open the file to its group.
		if err != nil && (name == aclAttribute || !notAllowed(err)) {
			return nil, store.Failed("cannot copy the attribute "+name, err)
		}
	}
	return list, nil
}

func getAttribute(file *os.File, name string) ([]byte, error) {
	return readSized(func(into []byte) (int, error) { return unix.Fgetxattr(int(file.Fd()), name, into) })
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

func getACL(file *os.File) (acl, error) {
	list, err := getAttribute(file, aclAttribute)
	if errors.Is(err, errNoAttribute) || notAllowed(err) {
		return nil, nil
	}
	return list, err
}

func setACL(file *os.File, list acl) error {
	if !list.isEmpty() {
		return unix.Fsetxattr(int(file.Fd()), aclAttribute, list, 0)
	}
	// The directory may have passed one on.
	err := unix.Fremovexattr(int(file.Fd()), aclAttribute)
	if errors.Is(err, errNoAttribute) || notAllowed(err) {
		return nil
	}
	return err
}

func hasACL(path string) bool { return hasAttribute(path, aclAttribute) }

func passesOnACL(folder string) bool { return hasAttribute(folder, defaultACLAttribute) }

func hasAttribute(path, name string) bool {
	_, err := unix.Getxattr(path, name, nil)
	return err == nil
}
