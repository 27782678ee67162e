//go:build unix

package file

import (
	"encoding/binary"
	"iter"
)

// acl is a file's access list as Linux keeps it, or empty if it has none. After
// a header, each entry is a tag, permissions and an ID, and the last is for
// others (linux/posix_acl_xattr.h).
type acl []byte

const (
	aclHeaderSize, aclEntrySize = 4, 8
	aclPermissionsAt            = 2
	aclIDAt                     = 4
	aclUser, aclGroup           = 0x02, 0x08
	aclOwningGroup              = 0x04
	aclRead, aclEnter           = 4, 1
)

func (a acl) isEmpty() bool { return len(a) == 0 }

func (a acl) entries() iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for at := aclHeaderSize; at+aclEntrySize <= len(a); at += aclEntrySize {
			if !yield(a[at : at+aclEntrySize]) {
				return
			}
		}
	}
}

// narrowOwningGroup limits the owning group to what others may do.
func (a acl) narrowOwningGroup() {
	for entry := range a.entries() {
		if binary.LittleEndian.Uint16(entry) == aclOwningGroup {
			entry[aclPermissionsAt] &= a[len(a)-aclEntrySize+aclPermissionsAt]
		}
	}
}

// letReadersEnter makes a file's list into one for a folder.
func (a acl) letReadersEnter() {
	for entry := range a.entries() {
		entry[aclPermissionsAt] &^= aclEnter
		if entry[aclPermissionsAt]&aclRead != 0 {
			entry[aclPermissionsAt] |= aclEnter
		}
	}
}

// grantee is whom an entry is for. The owning group's has no ID.
type grantee struct {
	tag uint16
	id  uint32
}

// readers returns the users and groups whose entries let them read.
func (a acl) readers() []grantee {
	var found []grantee
	for entry := range a.entries() {
		if entry[aclPermissionsAt]&aclRead == 0 {
			continue
		}
		switch tag := binary.LittleEndian.Uint16(entry); tag {
		case aclOwningGroup:
			found = append(found, grantee{tag: tag})
		case aclUser, aclGroup:
			found = append(found, grantee{tag: tag, id: binary.LittleEndian.Uint32(entry[aclIDAt:])})
		}
	}
	return found
}
