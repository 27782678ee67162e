package file

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/fnv"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/rogpeppe/go-internal/robustio"

	"github.com/stateup/stateup/apply/store"
)

// writeSize bounds one write, so that a signal is heeded soon and the disk can
// start on one part while the next is copied.
const writeSize = 4 << 20

// replacement swaps a locked state for a new version.
type replacement struct {
	path, temporary string
	old             *os.File // nil for a new state
	oldInfo         fs.FileInfo
}

// temporaryFor is the same for every writer of a state, so that under the lock the
// next one finds what a killed one left, without listing the directory.
func temporaryFor(path string) string {
	folder, name := filepath.Split(path)
	sum := fnv.New64a()
	sum.Write([]byte(name))
	return fmt.Sprintf("%s.stateup-%016x.tmp", folder, sum.Sum64())
}

func (r *replacement) clearLeftover() error {
	if _, err := os.Lstat(r.temporary); err != nil {
		return nil //nolint:nilerr // there is none, or creating one will say what is wrong
	}
	if err := os.Remove(r.temporary); err != nil {
		return store.Failed("cannot remove the leftover "+r.temporary, err)
	}
	return nil
}

func (r *replacement) commit(ctx context.Context, pieces [][]byte) (outcome store.Outcome, err error) {
	file, err := os.OpenFile(r.temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, creationMode(r.oldInfo))
	if err != nil {
		return store.NotWritten, cannotCreateBeside(r.path, err)
	}
	defer func() {
		if outcome == store.NotWritten {
			_ = os.Remove(r.temporary) // failing that, the next writer does
		}
	}()
	// Some file systems report a lost write only at close.
	if err, closeErr := r.fill(ctx, file, pieces), file.Close(); err != nil || closeErr != nil {
		return store.NotWritten, store.Failed("cannot write "+r.path, cmp.Or(err, closeErr))
	}
	if err := cmp.Or(r.closeOld(), context.Cause(ctx)); err != nil {
		return store.NotWritten, store.Failed("cannot write "+r.path, err)
	}
	if err := robustio.Rename(r.temporary, r.path); errors.Is(err, syscall.EBUSY) {
		return store.NotWritten, store.Failed("cannot replace "+r.path+", which seems to be mounted by itself (as by docker -v); mount its directory", err)
	} else if err != nil {
		return store.NotWritten, store.Failed("cannot replace "+r.path, err)
	}
	// The rename is in the directory, and lasts only once that is synced.
	if err := syncFolder(folderOf(r.path)); err != nil {
		return store.Unknown, store.Failed(r.path+" was written, but may not survive a power cut: cannot sync its directory", err)
	}
	return store.Written, nil
}

func (r *replacement) fill(ctx context.Context, file *os.File, pieces [][]byte) error {
	size, started := 0, 0
	for _, piece := range pieces {
		for part := range slices.Chunk(piece, writeSize) {
			if _, err := file.Write(part); err != nil || ctx.Err() != nil {
				return cmp.Or(err, context.Cause(ctx))
			}
			if size += len(part); size-started >= writeSize {
				startWriteBack(file, started, size-started)
				started = size
			}
		}
	}
	if r.old != nil { // after the writes, which would clear a set-user-ID bit
		if err := copyAccess(file, r.path, r.oldInfo, r.oldInfo.Mode()); err != nil {
			return err
		}
	}
	// Never retried: after a failure the kernel may call the lost pages clean.
	return file.Sync()
}

// closeOld makes sure that the old version, which the pieces may be mapped
// from, stood still. Windows cannot replace a file that is open.
func (r *replacement) closeOld() error {
	if r.old == nil {
		return nil
	}
	now, err := r.old.Stat()
	if err == nil && (now.Size() != r.oldInfo.Size() || !now.ModTime().Equal(r.oldInfo.ModTime())) {
		return errChangedUnderUs
	}
	return cmp.Or(err, r.old.Close())
}
