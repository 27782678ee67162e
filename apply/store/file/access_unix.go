//go:build unix

package file

import (
	"bytes"
	"io/fs"
	"os"
	"slices"

	"github.com/stateup/stateup/apply/store"
)

// copyAccess gives file the mode, and the owner, group, extended attributes and
// ACL of model, as far as this user may. For a folder, mode has fs.ModeDir.
func copyAccess(file *os.File, model *openFile, mode fs.FileMode) error {
	owner := details(model.info)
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
	list, err := copyAttributes(file, model.File)
	if err != nil {
		return err
	}
	if groupLost { // our own group must get no more than any stranger had
		mode &^= fs.ModeSetgid
		list.narrowOwningGroup()
		if list.isEmpty() {
			mode &^= 0o070 &^ (mode << 3)
		}
	}
	if mode.IsDir() {
		list.letReadersEnter()
	}
	if err := setACL(file, list); err != nil {
		return store.Failed("cannot copy the ACL", err)
	}
	if err := file.Chmod(mode); !notAllowed(err) {
		return err
	}
	return nil
}

// hasAccessOf reports whether copyAccess would leave a folder as it is.
func hasAccessOf(folder, model *openFile, mode fs.FileMode) bool {
	has, wants := details(folder.info), details(model.info)
	if folder.info.Mode().Perm() != mode || has.Gid != wants.Gid {
		return false
	}
	if has.Uid != wants.Uid && os.Geteuid() == 0 {
		return false
	}
	hasList, hasErr := getACL(folder.File)
	wantsList, wantsErr := getACL(model.File)
	hasList.letReadersEnter()
	wantsList.letReadersEnter()
	return hasErr == nil && wantsErr == nil && bytes.Equal(hasList, wantsList)
}

// isMoreOpen reports whether somebody besides its owner can read a folder, and not model.
func isMoreOpen(folder, model *openFile) (bool, error) {
	const othersRead = 0o004
	if model.info.Mode()&othersRead != 0 {
		return false, nil
	}
	if folder.info.Mode()&othersRead != 0 {
		return true, nil
	}
	has, err := readersOf(folder)
	if err != nil {
		return false, err
	}
	allowed, err := readersOf(model)
	if err != nil {
		return false, err
	}
	owningGroup := grantee{tag: aclOwningGroup}
	if details(folder.info).Gid != details(model.info).Gid && len(allowed) > 0 {
		if slices.Contains(allowed, owningGroup) { // the state has been given to another group
			allowed = slices.DeleteFunc(allowed, func(g grantee) bool { return g == owningGroup })
		} else { // a writer whom the ACL lets in could not keep the group, which nobody meant to shut out
			allowed = append(allowed, owningGroup)
		}
	}
	return slices.ContainsFunc(has, func(g grantee) bool { return !slices.Contains(allowed, g) }), nil
}

// readersOf returns who can read a file, besides its owner and others.
func readersOf(file *openFile) ([]grantee, error) {
	const groupRead = 0o040 // with an ACL, it masks every entry
	if file.info.Mode()&groupRead == 0 {
		return nil, nil
	}
	list, err := getACL(file.File)
	if list.isEmpty() {
		return []grantee{{tag: aclOwningGroup}}, err
	}
	return list.readers(), nil
}

func mayChangeAccess(info fs.FileInfo) bool {
	user := os.Geteuid()
	return user == 0 || user == int(details(info).Uid)
}

// isPlanted reports whether a stranger may have made a state's history. In a
// sticky folder, such as /tmp, only the state's owner can have made it rightly.
func isPlanted(history, state fs.FileInfo, parent string) bool {
	maker := details(history).Uid
	if maker == details(state).Uid || maker == 0 {
		return false
	}
	info, err := os.Stat(parent)
	return err != nil || info.Mode()&fs.ModeSticky != 0 && details(info).Uid != maker
}

// modeWithin returns a mode that leaves a new file in folder no more open than
// the file at source. Its owner can write it, so that it can be made again.
func modeWithin(source, folder string) (fs.FileMode, error) {
	info, err := os.Stat(source)
	if err != nil {
		return 0, store.Failed("cannot look at "+source, err)
	}
	mode := info.Mode()&0o666 | 0o600
	parent, err := os.Stat(folder)
	if err != nil {
		return mode, nil //nolint:nilerr // creating the file will say what is wrong
	}
	if groupOfNewFiles(parent) == details(info).Gid && !hasACL(source) && !passesOnACL(folder) {
		return mode, nil
	}
	// The group's bits would be for other users than they are on the source.
	everyone := mode & (mode >> 3) & 0o006
	return 0o600 | everyone<<3 | everyone, nil
}

// restrictOutput does nothing: the mode that the file was created with has seen to it.
func restrictOutput(*os.File, string) error { return nil }
