package file

import (
	"fmt"
	"io/fs"
	"os"
)

// partMode and historyMode let the same users read and write the record as the
// state. The owner always can, should the state be read-only for a while.
func partMode(state fs.FileInfo) fs.FileMode { return state.Mode()&0o666 | 0o600 }

func historyMode(state fs.FileInfo) fs.FileMode {
	mode := partMode(state)
	return mode | mode&0o444>>2 // whoever may read a folder must be able to enter it
}

// followAccess brings the record's rights into line with the state's, which may
// have changed since the last commit. It refuses to add to a record that would
// show the state to more users.
func (r *record) followAccess() error {
	if isPlanted(r.folder.info, r.model.info, folderOf(r.path)) {
		return fmt.Errorf("%s belongs to another user than the state, in a directory that anybody can write to; it has to be removed", r.path)
	}
	if hasAccessOf(r.folder, r.model, historyMode(r.model.info)) {
		return nil
	}
	if mayChangeAccess(r.folder.info) {
		return r.giveAccess()
	}
	leaks, err := isMoreOpen(r.folder, r.model)
	if leaks {
		return fmt.Errorf("%s is open to users who cannot read the state; its owner can correct that with stateup track", r.path)
	}
	return r.failed("cannot read the access rights of", "", err)
}

// giveAccess does the folder last, so that after a crash it is all done again.
func (r *record) giveAccess() error {
	parts, err := r.list()
	if err != nil {
		return err
	}
	for _, part := range parts {
		file, err := r.openPart(part, os.O_RDONLY)
		if err != nil {
			continue // another user's, which the folder's own rights will guard
		}
		if mayChangeAccess(file.info) {
			err = copyAccess(file.File, r.model, partMode(r.model.info))
		}
		_ = file.Close() // nothing was written through it
		if err != nil {
			return r.failed("cannot set the access rights of", part.String(), err)
		}
	}
	err = copyAccess(r.folder.File, r.model, fs.ModeDir|historyMode(r.model.info))
	return r.failed("cannot set the access rights of", "", err)
}
