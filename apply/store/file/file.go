// Package file keeps states in files: one at a path, or many by name in a
// directory. A state is only ever replaced whole, by a rename, so a reader needs
// no lock and a crash leaves the old version or the new one.
package file

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/stateup/stateup/apply/internal/limit"
	"github.com/stateup/stateup/apply/store"
)

// state is the state in the file at this path. Writers take an exclusive flock
// on the file of the same name plus ".lock", so other programs can cooperate.
type state string

// New returns the state in the file at path.
func New(path string) store.State { return state(path) }

// Output returns the file at path as the destination of a result that was made
// from the file at sourcePath, which is empty if the source is not a file.
func Output(path, sourcePath string) store.State { return state(path) }

// contents is an open state's bytes, which may be mapped.
type contents struct {
	store.Version
	release func()
}

func (c *contents) close() {
	if c.release != nil {
		c.release()
	}
}

// mapFrom is the size from which mapping a file beats reading it.
const mapFrom = 128 << 10

// Path returns the file's path. The states in a directory have this method too.
func (f state) Path() string { return string(f) }

func (f state) View(_ context.Context, read func(store.Version) error) error {
	file, info, err := openState(string(f), os.O_RDONLY)
	if errors.Is(err, fs.ErrNotExist) {
		return read(store.Version{})
	}
	if err != nil {
		return err
	}
	defer file.Close()
	loaded, err := load(file, info)
	if err != nil {
		return err
	}
	defer loaded.close()
	return catchFaults(func() error { return read(loaded.Version) })
}

func (f state) Identity() string {
	path, _, err := resolve(string(f))
	if err != nil {
		path = string(f)
	}
	if folder, err := filepath.EvalSymlinks(folderOf(path)); err == nil {
		path = filepath.Join(folder, filepath.Base(path))
	}
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	return path
}

func (f state) Delete(ctx context.Context, timeout time.Duration) (store.Outcome, error) {
	path, seen, err := resolve(string(f))
	if err != nil || seen == nil {
		return store.NotWritten, err
	}
	unlock, err := lock(ctx, path, seen, timeout)
	if err != nil {
		return store.NotWritten, err
	}
	defer unlock()
	err = os.Remove(path)
	if errors.Is(err, fs.ErrNotExist) {
		return store.NotWritten, nil
	}
	if err != nil {
		return store.NotWritten, store.Failed("cannot remove "+path, err)
	}
	if err := syncFolder(folderOf(path)); err != nil {
		return store.Unknown, store.Failed(path+" was removed, but may come back after a power cut: cannot sync its directory", err)
	}
	return store.Written, nil
}

func (f state) Stamp(context.Context) (string, error) {
	info, err := os.Stat(string(f))
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	} else if err != nil {
		return "", store.Failed("cannot read "+string(f), err)
	}
	// File times are coarse: another write may yet get the same one.
	grain := 100 * time.Millisecond
	if info.ModTime().Nanosecond() == 0 {
		grain = 3 * time.Second
	}
	if time.Since(info.ModTime()).Abs() < grain {
		return time.Now().String(), nil
	}
	return fmt.Sprint(fileNumber(info), info.Size(), info.ModTime().UnixNano()), nil
}

func (f state) Update(ctx context.Context, timeout time.Duration, change store.Change) (outcome store.Outcome, err error) {
	path, seen, err := resolve(string(f))
	if err != nil {
		return store.NotWritten, err
	}
	// Freeing the old version can take a while, so it comes after the unlock.
	old := &contents{} // no bytes, unless there is a state
	defer func() { old.close() }()
	unlock, err := lock(ctx, path, seen, timeout)
	if err != nil {
		return store.NotWritten, err
	}
	defer unlock()
	next := replacement{path: path, temporary: temporaryFor(path)}
	if err := next.clearLeftover(); err != nil {
		return store.NotWritten, err
	}

	// Only now, for the writer before us has replaced what was there. Opening
	// it for writing asks the system whether this user may change it.
	next.old, next.oldInfo, err = openState(path, os.O_RDWR)
	if err == nil {
		defer next.old.Close()
		loaded, err := load(next.old, next.oldInfo)
		if err != nil {
			return store.NotWritten, err
		}
		old = loaded
	} else if !errors.Is(err, fs.ErrNotExist) {
		return store.NotWritten, err
	}
	err = catchFaults(func() error {
		write, err := change(old.Version)
		if err == nil && write.Changes(old.Version) {
			outcome, err = next.commit(ctx, write.Pieces)
		}
		return err
	})
	return outcome, err
}

// resolve follows links, a dangling last one too, so that every name of a state
// shares one lock and the links stay. seen is nil if there is no state yet.
func resolve(name string) (path string, seen fs.FileInfo, err error) {
	const maxLinks = 40
	path = name
	for range maxLinks {
		info, err := os.Lstat(path)
		switch {
		case errors.Is(err, fs.ErrNotExist) && name != "":
			if info, err := os.Stat(name); err == nil && !info.Mode().IsRegular() { // a link such as /dev/fd/63
				return "", nil, checkRegular(name, info)
			}
			return path, nil, nil
		case err != nil:
			return "", nil, store.Failed("cannot open "+name, err)
		case info.Mode().Type() != fs.ModeSymlink:
			return path, info, checkRegular(name, info) // before a lock file is left beside it
		}
		target, err := os.Readlink(path)
		if err != nil {
			return "", nil, store.Failed("cannot follow "+name, err)
		}
		if folder, _ := filepath.Split(path); !filepath.IsAbs(target) {
			target = folder + target
		}
		path = target
	}
	return "", nil, fmt.Errorf("cannot open %s: too many levels of symbolic links", name)
}

// folderOf does not clean the path: after a link, ".." is not what it seems.
func folderOf(path string) string {
	if folder, _ := filepath.Split(path); folder != "" {
		return folder
	}
	return "."
}

func checkRegular(path string, info fs.FileInfo) error {
	if info.IsDir() {
		return fmt.Errorf("%s is a directory, not a regular file", path)
	}
	if !info.Mode().IsRegular() {
		return fmt.Errorf("%s is not a regular file; for a pipe, use -", path)
	}
	return nil
}

func openState(path string, access int) (*os.File, fs.FileInfo, error) {
	file, err := os.OpenFile(path, access|neverBlock, 0)
	if access == os.O_RDWR && errors.Is(err, fs.ErrPermission) {
		return nil, nil, store.Failed(path+" is read-only for this user", err)
	} else if err != nil {
		return nil, nil, store.Failed("cannot open "+path, err)
	}
	info, err := file.Stat()
	switch {
	case err != nil:
		err = store.Failed("cannot open "+path, err)
	case access == os.O_RDWR && info.Mode().Perm()&0o222 == 0: // even for root: somebody meant it
		err = fmt.Errorf("%s is read-only (mode %04o)", path, info.Mode().Perm())
	case info.Size() > limit.MaxSize:
		err = fmt.Errorf("%s is %w", path, limit.ErrTooLarge)
	default:
		err = checkRegular(path, info)
	}
	if err != nil {
		_ = file.Close() // nothing was written through it
		return nil, nil, err
	}
	return file, info, nil
}

func load(file *os.File, info fs.FileInfo) (*contents, error) {
	if info.Size() >= mapFrom {
		if mapped := mapFile(file, int(info.Size())); mapped != nil {
			return mapped, nil
		}
	}
	data := make([]byte, info.Size())
	if _, err := io.ReadFull(file, data); err != nil {
		return nil, store.Failed("cannot read "+file.Name(), err)
	}
	return &contents{Version: store.Version{Bytes: data, Exists: true}}, nil
}
