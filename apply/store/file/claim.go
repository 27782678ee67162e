package file

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/stateup/stateup/apply/store"
)

// Each draft has a name of its own, or one writer could rename another's. To find
// a killed writer's draft would then take a listing of the folder, at every write.
// So a writer first creates the claim: an empty file with a fixed name, which it
// keeps locked. A claim that nobody has locked says that there is something to find.

func claimPath(path string) string { return hiddenBeside(path, ".claim") }

// takeClaim waits for any other writer that has the claim. There can be one only
// if the state is new, or was replaced by a program that takes no lock.
func (w *writer) takeClaim() error {
	if w.claim != nil {
		return nil
	}
	if err := w.makeFolders(); err != nil {
		return err
	}
	// Whoever may write the state should be able to open the claim, to try its lock.
	mode := fs.FileMode(0o666)
	if w.old != nil {
		mode = w.old.info.Mode()&0o666 | 0o600
	} else if w.sourcePath != "" {
		mode = 0o600 // its source may be private
	}
	claim, err := open(claimPath(w.path), os.O_RDWR|os.O_CREATE|os.O_EXCL, mode)
	if errors.Is(err, fs.ErrExist) {
		return w.awaitClaim()
	}
	if err != nil {
		return cannotCreateBeside(w.path, err)
	}
	w.claim = claim
	if err := w.lockOwn(claim.File); err != nil {
		return err
	}
	if !names(claim.Name(), claim.info) { // it was taken for a leftover, before we had locked it
		return &conflict{w.path, tidiedAway}
	}
	return nil
}

// makeFolders creates those that a new state of a directory store goes in.
func (w *writer) makeFolders() error {
	if w.old != nil || w.folderMode == 0 {
		return nil
	}
	return store.Failed("cannot create the folder of "+w.path, makeFolder(folderOf(w.path), w.folderMode))
}

// awaitClaim ends the attempt, once the claim's holder has had its turn.
func (w *writer) awaitClaim() error {
	w.history.closeFolder() // the holder may be waiting for that lock
	if other, err := openLeftover(claimPath(w.path)); err == nil {
		defer other.Close()
		if err := w.lockOwn(other.File); err != nil {
			return err
		}
	}
	return &conflict{w.path, replaced}
}

func (w *writer) dropClaim() {
	if w.claim == nil {
		return
	}
	if !canMoveOpenFiles {
		_ = w.claim.Close() // it is empty
	}
	// If a draft could not be removed, the claim stays for the next writer to find.
	if (w.draft == nil || w.draft.isGone) && names(w.claim.Name(), w.claim.info) {
		_ = os.Remove(w.claim.Name()) // failing that, the next writer does
	}
	_ = w.claim.Close() // it is empty
	w.claim = nil
}

// clearLeftovers removes what killed writers of this state have left.
func (w *writer) clearLeftovers() error {
	if w.lockFile != nil {
		// Version 0.1.0 writes under this one name, and only while it holds STATE.lock.
		if old := hiddenBeside(w.path, draftSuffix); exists(old) {
			_ = os.Remove(old) // it is in nobody's way
		}
	}
	if !exists(claimPath(w.path)) {
		return nil
	}
	err := w.removeIfAbandoned(claimPath(w.path), w.removeAbandonedDrafts)
	return store.Failed("cannot remove the leftover "+claimPath(w.path), err)
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func (w *writer) removeAbandonedDrafts() {
	folder, err := os.Open(folderOf(w.path))
	if err != nil {
		return // they are in nobody's way
	}
	defer folder.Close()
	parent, prefix := filepath.Split(draftPrefix(w.path))
	for err == nil {
		var some []string
		some, err = folder.Readdirnames(1024)
		for _, name := range some {
			if strings.HasPrefix(name, prefix) && strings.HasSuffix(name, draftSuffix) {
				_ = w.removeIfAbandoned(parent+name, func() {}) // likewise
			}
		}
	}
}

// removeIfAbandoned runs first and then removes a file, unless a writer has it locked.
func (w *writer) removeIfAbandoned(path string, first func()) error {
	file, err := openLeftover(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	// One that cannot be opened must go too, or it would be in the way for ever.
	// Should its writer be alive after all, it only has to start again.
	if err == nil {
		defer file.Close()
		if w.isInUse(file) {
			return nil
		}
	}
	first()
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// isInUse reports whether a file is a live writer's. If not, it is now ours until closed.
func (w *writer) isInUse(file *openFile) bool {
	if !canMoveOpenFiles {
		_ = file.Close() // it would be in the way of its own removal
		return false
	}
	// A writer that was killed between link and unlink leaves a second name of the state.
	if w.old != nil && os.SameFile(file.info, w.old.info) {
		return false
	}
	locked, err := tryLock(file.File)
	return err == nil && (!locked || !names(file.Name(), file.info))
}

func openLeftover(path string) (*openFile, error) {
	file, err := open(path, os.O_RDWR|neverFollow, 0)
	if errors.Is(err, fs.ErrPermission) {
		return open(path, os.O_RDONLY|neverFollow, 0)
	}
	return file, err
}
