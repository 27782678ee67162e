package file

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/stateup/stateup/apply/store"
)

// directory keeps @a/b/c in the file a/b/c.json. A dot in a folder's name is
// written as +, or the folder of @a.json/b would be the file of @a.
type directory struct {
	path       string
	folderMode fs.FileMode
	// hasDevices is whether names such as con are devices in every folder.
	hasDevices bool
}

// Directory returns the store in the folder at path, which the first write creates.
func Directory(path string) store.Store {
	return directory{path: path, folderMode: 0o777, hasDevices: runtime.GOOS == "windows"}
}

// PrivateDirectory is Directory for a store whose new folders only their owner may enter.
func PrivateDirectory(path string) store.Store {
	return directory{path: path, folderMode: 0o700, hasDevices: runtime.GOOS == "windows"}
}

// deviceEscape goes before a part that would be a device. No name has one.
const deviceEscape = "~"

// relativePath returns the file of a name, with slashes.
func (d directory) relativePath(name store.Name) string {
	parts := strings.Split(name.Text(), "/")
	for i, part := range parts {
		if i < len(parts)-1 {
			part = strings.ReplaceAll(part, ".", "+")
		}
		if d.hasDevices && isDevice(part) {
			part = deviceEscape + part
		}
		parts[i] = part
	}
	return strings.Join(parts, "/") + ".json"
}

// nameAt is the reverse of relativePath, for a file or a folder.
func nameAt(relative string) (store.Name, error) {
	text := strings.TrimSuffix(relative, ".json")
	text = strings.ReplaceAll(text, "+", ".")
	return store.ParseName("@" + strings.ReplaceAll(text, deviceEscape, ""))
}

// isDevice reports whether Windows takes a lower-case name for a device. It does
// so whatever extension follows.
func isDevice(name string) bool {
	base, _, _ := strings.Cut(name, ".")
	switch strings.TrimRight(base, "0123456789") {
	case "con", "prn", "aux", "nul":
		return len(base) == 3
	case "com", "lpt":
		return len(base) == 4
	}
	return false
}

func (d directory) State(name store.Name) store.State {
	path := d.path + string(filepath.Separator) + filepath.FromSlash(d.relativePath(name))
	return state{name: path, folderMode: d.folderMode}
}

func (directory) Close() {}

func (d directory) List(_ context.Context, prefix string) ([]store.Name, error) {
	found, err := d.list("", prefix)
	return store.SortNames(found), err
}

// list follows links, as writers do. Names have too few parts for a loop to matter.
func (d directory) list(folder, prefix string) ([]store.Name, error) {
	where := d.path + "/" + folder
	entries, err := os.ReadDir(where)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, store.Failed("cannot list "+where, err)
	}
	var found []store.Name
	for _, entry := range entries {
		relative := folder + entry.Name()
		name, err := nameAt(relative)
		if err != nil {
			continue
		}
		matches := strings.HasPrefix(name.Text(), prefix)
		mayBeState := matches && d.relativePath(name) == relative
		mayHoldStates := (matches || strings.HasPrefix(prefix, name.Text()+"/")) &&
			!strings.Contains(entry.Name(), ".") && strings.Count(relative, "/") < 2
		if !mayBeState && !mayHoldStates {
			continue
		}
		info, err := os.Stat(where + entry.Name())
		switch {
		case err != nil: // a link that dangles
		case mayBeState && !info.IsDir():
			found = append(found, name)
		case mayHoldStates && info.IsDir():
			inside, err := d.list(relative+"/", prefix)
			if err != nil {
				return nil, err
			}
			found = append(found, inside...)
		}
	}
	return found, nil
}
