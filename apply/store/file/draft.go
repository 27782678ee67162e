package file

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"slices"
	"syscall"

	"github.com/rogpeppe/go-internal/robustio"

	"github.com/stateup/stateup/apply/store"
)

// draft is the next version of a state, in a file beside it.
//
// It has a name from the start. Linux could give it one last (O_TMPFILE), but the
// new link must then be synced too, which makes that no faster.
type draft struct {
	// The file stays open and locked to the end: once it is the state, that keeps
	// the next writer out until the rename has been made to last.
	*openFile
	isGone bool // from under its own name
}

const draftSuffix = ".tmp"

func draftPrefix(path string) string { return hiddenBeside(path, "-") }

func (w *writer) writeDraft(pieces [][]byte) error {
	mode, err := w.draftMode()
	if err != nil {
		return err
	}
	name := w.draftName()
	const flags = os.O_WRONLY | os.O_CREATE | os.O_EXCL
	file, err := open(name, flags, mode)
	if errors.Is(err, fs.ErrExist) && os.Remove(name) == nil { // a leftover, whose claim has been deleted
		file, err = open(name, flags, mode)
	}
	if err != nil {
		return cannotCreateBeside(w.path, err)
	}
	w.draft = &draft{openFile: file}
	if err := w.lockOwn(file.File); err != nil {
		return err
	}
	return store.Failed("cannot write "+w.path, w.fillDraft(pieces))
}

// draftName returns a name that no other live writer has. Only one can hold the
// lock of the old version, and no other file has its number while it is open.
func (w *writer) draftName() string {
	number := rand.Uint64()
	if w.old != nil {
		number = fileNumber(w.old.info)
	}
	return fmt.Sprint(draftPrefix(w.path), number, draftSuffix)
}

// draftMode is the mode to create the draft with, before the umask.
func (w *writer) draftMode() (fs.FileMode, error) {
	if w.old != nil {
		return 0o600, nil // private, until it has the state's own access rights
	}
	var bounds []string
	if w.sourcePath != "" {
		bounds = append(bounds, w.sourcePath)
	}
	// A history that has outlived its state will take the rights of the new one.
	if w.history.root != nil {
		bounds = append(bounds, w.history.path)
	}
	mode := fs.FileMode(0o666)
	for _, bound := range bounds {
		within, err := modeWithin(bound, folderOf(w.path))
		if err != nil {
			return 0, err
		}
		mode &= within
	}
	return mode, nil
}

func (w *writer) fillDraft(pieces [][]byte) error {
	if w.old == nil && w.sourcePath != "" {
		if err := restrictOutput(w.draft.File, w.sourcePath); err != nil {
			return err
		}
	}
	if err := writePieces(w.ctx, w.draft.File, pieces); err != nil {
		return err
	}
	if w.old != nil { // after the writes, which would clear a set-user-ID bit
		if err := copyAccess(w.draft.File, w.old.openFile, w.old.info.Mode()); err != nil {
			return err
		}
	}
	// Never retried: after a failure the kernel may call the lost pages clean.
	if err := w.draft.Sync(); err != nil {
		return err
	}
	return flushAsIfClosed(w.draft.File)
}

// writeSize bounds one write, so that a signal is heeded soon and the disk can
// start on one part while the next is copied.
const writeSize = 4 << 20

// gatherSize is the buffer for short pieces, of which a batch can make thousands.
const gatherSize = 64 << 10

func writePieces(ctx context.Context, file *os.File, pieces [][]byte) error {
	out := bufio.NewWriterSize(file, min(gatherSize, store.Write{Pieces: pieces}.Size()))
	unstarted := 0
	for _, piece := range pieces {
		for part := range slices.Chunk(piece, writeSize) {
			if ctx.Err() != nil {
				return context.Cause(ctx)
			}
			if _, err := out.Write(part); err != nil {
				return err
			}
			unstarted += len(part)
			if unstarted >= writeSize {
				startWriteBack(file)
				unstarted = 0
			}
		}
	}
	return out.Flush()
}

// publish makes the draft the state.
func (w *writer) publish() error {
	w.closeOldIfInTheWay()
	if !canMoveOpenFiles {
		if err := w.draft.Close(); err != nil {
			return store.Failed("cannot write "+w.path, err)
		}
	}
	rename := robustio.Rename
	if w.old == nil {
		rename = renameNew
	}
	err := rename(w.draft.Name(), w.path)
	switch {
	case err == nil:
		w.draft.isGone = true
		return nil
	// Over a network, a call whose answer was lost is sent again, and then fails.
	case names(w.path, w.draft.info):
		w.draft.discard()
		return nil
	case errors.Is(err, fs.ErrNotExist):
		return &conflict{w.path, tidiedAway}
	case errors.Is(err, fs.ErrExist) && w.old == nil:
		return &conflict{w.path, replaced}
	case errors.Is(err, syscall.EBUSY):
		return store.Failed("cannot replace "+w.path+", which seems to be mounted by itself (as by docker -v); mount its directory", err)
	default:
		return store.Failed("cannot replace "+w.path, err)
	}
}

// discard removes the draft's own name, if it still has it.
func (d *draft) discard() {
	if d.isGone {
		return
	}
	if !canMoveOpenFiles {
		_ = d.Close() // it is not wanted
	}
	err := os.Remove(d.Name())
	d.isGone = err == nil || errors.Is(err, fs.ErrNotExist)
}

func (d *draft) unlock() {
	_ = d.Close() // it has been synced, or is not wanted
}
