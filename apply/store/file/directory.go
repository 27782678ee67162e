package file

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/stateup/stateup/apply/store"
)

// directory keeps @a/b/c in the file a/b/c.json. A dot in a folder's name is
// written as +, or the folder of @a.json/b would be the file of @a.
type directory string

// Directory returns the store in the folder at path, which the first write creates.
func Directory(path string) store.Store { return directory(path) }

func relativePath(name store.Name) string {
	folders, last := path.Split(name.Text())
	return strings.ReplaceAll(folders, ".", "+") + last + ".json"
}

func (d directory) State(name store.Name) store.State {
	return namedFile{state(string(d) + string(filepath.Separator) + filepath.FromSlash(relativePath(name)))}
}

func (directory) Close() {}

func (d directory) List(_ context.Context, prefix string) ([]store.Name, error) {
	names, err := d.list("", prefix)
	return store.SortNames(names), err
}

// list follows links, as writers do. Names have too few parts for a loop to matter.
func (d directory) list(folder, prefix string) (names []store.Name, err error) {
	where := string(d) + "/" + folder
	entries, err := os.ReadDir(where)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, store.Failed("cannot list "+where, err)
	}
	for _, entry := range entries {
		file := folder + entry.Name()
		name, notAName := store.ParseName("@" + strings.ReplaceAll(strings.TrimSuffix(file, ".json"), "+", "."))
		if notAName != nil || strings.HasSuffix(file, ".lock") {
			continue
		}
		matches := strings.HasPrefix(name.Text(), prefix)
		switch info, err := os.Stat(where + entry.Name()); {
		case err != nil: // a link that dangles
		case !info.IsDir() && matches && relativePath(name) == file:
			names = append(names, name)
		case info.IsDir() && strings.Count(file, "/") < 2 && (matches || strings.HasPrefix(prefix, name.Text()+"/")):
			inside, err := d.list(file+"/", prefix)
			if err != nil {
				return nil, err
			}
			names = append(names, inside...)
		}
	}
	return names, nil
}

// namedFile is a file whose folders the first write creates.
type namedFile struct{ state }

func (f namedFile) Update(ctx context.Context, timeout time.Duration, change store.Change) (store.Outcome, error) {
	if err := makeFolder(folderOf(string(f.state))); err != nil {
		return store.NotWritten, store.Failed("cannot create the folder of "+string(f.state), err)
	}
	return f.state.Update(ctx, timeout, change)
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
