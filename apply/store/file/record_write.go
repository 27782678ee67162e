package file

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"

	"github.com/stateup/stateup/apply/store"
)

// startRecord readies the folder, and makes the appends that come before the state is replaced.
func (w *writer) startRecord(write store.RecordWrite) error {
	if len(write.Before) == 0 && len(write.After) == 0 {
		return nil
	}
	// What the record was found to hold is worth something only if this is so.
	if err := w.checkCurrent(); err != nil {
		return err
	}
	r := w.history
	var err error
	if r.model, err = w.accessModel(); err != nil {
		return err
	}
	if err := r.ensureFolder(); err != nil {
		return err
	}
	for _, addition := range write.Before {
		r.unconfirmed = append(r.unconfirmed, store.Append{Part: addition.Part, At: addition.At})
		if err := r.append(w.ctx, addition); err != nil {
			return err
		}
	}
	return nil
}

// accessModel returns the file whose access rights the record is to have: the
// state as this commit leaves it.
func (w *writer) accessModel() (*openFile, error) {
	if w.draft != nil {
		info, err := w.draft.Stat()
		return &openFile{w.draft.File, info}, store.Failed("cannot write "+w.path, err)
	}
	if w.old == nil {
		return nil, fmt.Errorf("cannot record the history of %s, which does not exist", w.path)
	}
	return w.old.openFile, nil
}

func (r *record) ensureFolder() error {
	if err := r.look(); err != nil {
		return err
	}
	if r.root != nil {
		return r.followAccess()
	}
	err := os.Mkdir(r.path, 0o700)
	if errors.Is(err, fs.ErrExist) {
		if info, err := os.Lstat(r.path); err == nil && !info.IsDir() {
			return fmt.Errorf("cannot keep the history in %s, which is not a directory; move it away", r.path)
		}
		return &conflict{r.stateName, replaced}
	}
	if err != nil {
		return store.Failed("cannot create "+r.path, err)
	}
	r.looked = false
	if err := r.find(); err != nil {
		return store.Failed("cannot open "+r.path, err)
	}
	err = r.giveAccess()
	if err == nil {
		err = store.Failed("cannot create "+r.path, syncFolder(folderOf(r.path)))
	}
	if err != nil {
		r.removeFolderIfEmpty()
	}
	return err
}

// append makes one append, and syncs it.
func (r *record) append(ctx context.Context, addition store.Append) error {
	err := r.writePart(ctx, addition)
	if errors.Is(err, fs.ErrNotExist) {
		return &conflict{r.stateName, tidiedAway}
	}
	return r.failed("cannot write", addition.Part.String(), err)
}

func (r *record) writePart(ctx context.Context, addition store.Append) error {
	isNew := addition.At == 0
	flags := os.O_WRONLY
	if isNew {
		// One that is there already may be another user's, with other rights.
		if err := r.root.Remove(addition.Part.String()); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		flags |= os.O_CREATE | os.O_EXCL
	}
	file, err := r.openPart(addition.Part, flags)
	if err != nil {
		return err
	}
	defer file.Close() // after a sync, or a failure
	if isNew {
		err = copyAccess(file.File, r.model, partMode(r.model.info))
	} else {
		err = cutTo(file, addition.At)
	}
	if err != nil {
		return err
	}
	if err := writePieces(ctx, file.File, addition.Pieces); err != nil {
		return err
	}
	if err := file.Sync(); err != nil || !isNew {
		return err
	}
	return syncOpenFolder(r.folder.File)
}

// cutTo drops what a file holds past length, and moves to there.
func cutTo(file *openFile, length int64) error {
	if file.info.Size() < length {
		return fs.ErrNotExist // the part that was read is no more
	}
	if file.info.Size() > length {
		if err := file.Truncate(length); err != nil {
			return err
		}
	}
	_, err := file.Seek(length, io.SeekStart)
	return err
}

// keep marks the commit as having happened.
func (r *record) keep() { r.unconfirmed = nil }

// takeBack is a courtesy: what it leaves is what a crash would have left.
func (r *record) takeBack() {
	if len(r.unconfirmed) == 0 {
		return
	}
	for _, addition := range slices.Backward(r.unconfirmed) {
		if addition.At == 0 {
			_ = r.root.Remove(addition.Part.String())
		} else {
			_ = r.writePart(context.Background(), addition)
		}
	}
	r.unconfirmed = nil
	r.removeFolderIfEmpty()
}

// appendAfter makes the appends that follow a commit. Nothing can call them off,
// and the commit stands without them.
func (r *record) appendAfter(appends []store.Append) {
	for _, addition := range appends {
		if r.append(context.Background(), addition) != nil {
			return
		}
	}
}

// remove deletes parts, and the folder with the last of them. It returns how many have gone.
func (r *record) remove(parts []store.Part) (int, error) {
	if len(parts) == 0 {
		return 0, nil
	}
	if err := r.look(); err != nil || r.root == nil {
		return 0, err
	}
	for removed, part := range parts {
		if err := r.root.Remove(part.String()); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return removed, r.failed("cannot remove", part.String(), err)
		}
	}
	err := syncOpenFolder(r.folder.File)
	if err == nil && r.removeFolderIfEmpty() {
		err = syncFolder(folderOf(r.path))
	}
	return len(parts), r.failed("cannot sync", "", err)
}

// removeFolderIfEmpty is the last thing that a commit does with the folder.
func (r *record) removeFolderIfEmpty() (removed bool) {
	if !canMoveOpenFiles {
		r.closeFolder()
	}
	return os.Remove(r.path) == nil
}
