package store

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"
)

// directory keeps @a/b/c in the file a/b/c.json. A dot in a folder's name is
// written as +, or the folder of @a.json/b would be the file of @a.
type directory string

func relativePath(name Name) string {
	folders, last := path.Split(name.text)
	return strings.ReplaceAll(folders, ".", "+") + last + ".json"
}

func (d directory) State(name Name) State {
	return namedFile{File(string(d) + string(filepath.Separator) + filepath.FromSlash(relativePath(name)))}
}

func (directory) Close() {}

func (d directory) List(context.Context) ([]Name, error) {
	var names []Name
	err := fs.WalkDir(os.DirFS(string(d)), ".", func(file string, entry fs.DirEntry, err error) error {
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		} else if err != nil {
			return failed("cannot list "+filepath.Join(string(d), file), err)
		}
		name, notAName := ParseName("@" + strings.ReplaceAll(strings.TrimSuffix(file, ".json"), "+", "."))
		switch {
		case entry.IsDir() && file != "." && (notAName != nil || strings.Count(file, "/") >= 2):
			return fs.SkipDir
		case !entry.IsDir() && notAName == nil && relativePath(name) == file:
			names = append(names, name)
		}
		return nil
	})
	return sortNames(names), err
}

// namedFile is a File whose folders the first write creates.
type namedFile struct{ File }

func (f namedFile) Update(ctx context.Context, timeout time.Duration, change Change) (bool, error) {
	if err := makeFolder(folderOf(string(f.File))); err != nil {
		return false, failed("cannot create the folder of "+string(f.File), err)
	}
	return f.File.Update(ctx, timeout, change)
}

// makeFolder is os.MkdirAll that also makes each new folder survive a power cut.
func makeFolder(folder string) error {
	_, err := os.Stat(folder)
	parent := folderOf(strings.TrimRight(filepath.ToSlash(folder), "/"))
	if !errors.Is(err, fs.ErrNotExist) || parent == folder {
		return err
	}
	if err := makeFolder(parent); err != nil {
		return err
	}
	if err := os.Mkdir(folder, 0o777); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	return syncFolder(parent)
}
