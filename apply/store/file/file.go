package file

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/stateup/stateup/apply/store"
)

// state is the state in one file.
type state struct {
	name string // the path as it was given, which may lead through links

	// isOutput marks the destination of a result that was made from another state.
	isOutput bool
	// sourcePath is the file that an output was made from, if it was a file.
	sourcePath string
	// folderMode, unless it is 0, is the mode for creating missing folders.
	folderMode fs.FileMode
}

// New returns the state in the file at path.
func New(path string) store.State { return state{name: path} }

// Output returns the file at path as the destination of a result that was made
// from the file at sourcePath, which is empty if the source is not a file.
//
// Whatever it held is replaced, even by the same bytes, so that make sees a new
// modification time. If it is new, it is no more open than the source.
func Output(path, sourcePath string) store.State {
	return state{name: path, isOutput: true, sourcePath: sourcePath}
}

// Path returns the file's path. The states in a directory have this method too.
func (s state) Path() string { return s.name }

func (s state) Identity() string {
	path, err := resolve(s.name)
	if err != nil {
		path = s.name
	}
	// The working directory goes in before links are followed, as it may have some.
	if working, err := os.Getwd(); err == nil && !filepath.IsAbs(path) {
		path = working + string(filepath.Separator) + path
	}
	if folder, err := filepath.EvalSymlinks(folderOf(path)); err == nil {
		return filepath.Join(folder, filepath.Base(path))
	}
	return filepath.Clean(path)
}

func (s state) Stamp(context.Context) (string, error) {
	info, err := os.Stat(s.name)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	if err != nil {
		return "", store.Failed("cannot read "+s.name, err)
	}
	if isFresh(info) {
		return time.Now().String(), nil
	}
	return fmt.Sprint(fileNumber(info), info.Size(), info.ModTime().UnixNano(), changeTime(info).UnixNano()), nil
}

// timeGrain is the most by which a file's times lag behind the clock, on a file
// system that keeps fractions of a second.
const timeGrain = 100 * time.Millisecond

// isFresh reports whether a file was written so lately that another write could
// still get the same modification time.
func isFresh(info fs.FileInfo) bool {
	grain := timeGrain
	if info.ModTime().Nanosecond() == 0 {
		grain = 3 * time.Second
	}
	return time.Since(info.ModTime()).Abs() < grain
}
