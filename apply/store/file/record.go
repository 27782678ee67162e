package file

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/stateup/stateup/apply/store"
)

// record is the folder STATE.history, with a file for each part. It is not looked
// for until somebody asks. Other files in it are not ours, and are left alone.
type record struct {
	stateName  string
	checkState func() error
	// lock is nil for a reader. Two writers can each hold the lock of a state, if a
	// program that takes none has replaced it; the folder's lock keeps them apart.
	lock func(*os.File) error

	looked bool
	path   string
	root   *os.Root  // nil if there is no folder; links cannot lead out of it
	folder *openFile // likewise

	wasListed bool
	listed    []store.Part

	// model is the file whose access rights the record is given.
	model *openFile
	// unconfirmed are the appends to take back if the commit does not happen.
	unconfirmed []store.Append
}

// historyPath returns the name of the history of the state at path.
func historyPath(path string) string {
	const suffix, maxNameLength = ".history", 255
	if len(filepath.Base(path))+len(suffix) > maxNameLength {
		return hiddenBeside(path, suffix)
	}
	return path + suffix
}

// look opens the folder, if there is one. For an untracked state it costs one stat.
func (r *record) look() error {
	if r.looked {
		return nil
	}
	statePath := r.stateName
	if r.lock == nil { // a writer has followed the links already
		var err error
		if statePath, err = resolve(r.stateName); err != nil {
			return err
		}
	}
	r.path = historyPath(statePath)
	info, err := os.Lstat(r.path)
	switch {
	case err == nil && info.IsDir():
		err = r.openFolder(info)
	case err == nil && exists(filepath.Join(r.path, store.Part{Kind: store.Newest}.String())):
		// To follow it would let a stranger say where the values go; to pass over it would end the record unseen.
		err = fmt.Errorf("%s is a link, which is not followed; put the history itself there, or remove the link", r.path)
	case err == nil || isAbsent(err):
		err = nil
	default:
		err = r.failed("cannot open", "", err)
	}
	r.looked = err == nil
	return err
}

func (r *record) openFolder(seen fs.FileInfo) error {
	root, err := os.OpenRoot(r.path)
	if errors.Is(err, fs.ErrNotExist) {
		return &conflict{r.stateName, replaced}
	}
	if err != nil {
		return r.failed("cannot open", "", err)
	}
	r.root = root
	r.folder, err = describe(root.OpenFile(".", os.O_RDONLY|neverBlock, 0))
	switch {
	case err != nil:
		err = r.failed("cannot open", "", err)
	case !os.SameFile(seen, r.folder.info):
		err = &conflict{r.stateName, replaced}
	case r.lock != nil:
		err = r.lock(r.folder.File)
	}
	if err != nil {
		r.closeFolder()
	}
	return err
}

// close takes back what a commit that did not happen has appended.
func (r *record) close() {
	r.takeBack()
	r.closeFolder()
}

func (r *record) closeFolder() {
	if r.folder != nil {
		_ = r.folder.Close() // nothing was written through it
	}
	if r.root != nil {
		_ = r.root.Close() // likewise
	}
	r.root, r.folder = nil, nil
}

// failed words an error about a file in the folder, or for "", about the folder.
func (r *record) failed(doing, name string, err error) error {
	err = store.Failed(doing+" "+filepath.Join(r.path, name), err)
	if !errors.Is(err, fs.ErrPermission) {
		return err
	}
	const ownersBits = 0o700
	if info, statErr := os.Lstat(r.path); statErr == nil && info.Mode()&ownersBits != ownersBits { // as after chmod 600 state.json*
		return fmt.Errorf("%w; its owner must chmod u+rwx %s", err, r.path)
	}
	return fmt.Errorf("%w; its owner can give it the state's access rights with stateup track", err)
}

func (r *record) Parts() ([]store.Part, error) {
	parts, err := r.list()
	r.listed, r.wasListed = parts, err == nil
	return slices.Clone(parts), err
}

func (r *record) list() ([]store.Part, error) {
	if err := r.look(); err != nil || r.root == nil {
		return nil, err
	}
	folder, err := r.root.Open(".")
	if err != nil {
		return nil, r.failed("cannot list", "", err)
	}
	defer folder.Close()
	all, err := folder.Readdirnames(0)
	if err != nil && !errors.Is(err, fs.ErrNotExist) { // it may have been deleted meanwhile
		return nil, r.failed("cannot list", "", err)
	}
	var parts []store.Part
	for _, name := range all {
		if part, ok := store.ParsePart(name); ok {
			parts = append(parts, part)
		}
	}
	store.SortParts(parts)
	return parts, nil
}

func (r *record) Size(part store.Part) (int64, error) {
	if err := r.find(); err != nil {
		return 0, err
	}
	info, err := r.root.Stat(part.String())
	if err != nil {
		return 0, r.failed("cannot read", part.String(), err)
	}
	return info.Size(), nil
}

func (r *record) Read(part store.Part, offset, length int64) ([]byte, error) {
	if err := r.find(); err != nil {
		return nil, err
	}
	file, err := r.openPart(part, os.O_RDONLY)
	if err != nil {
		return nil, r.failed("cannot read", part.String(), err)
	}
	defer file.Close()
	data := make([]byte, max(0, min(length, file.info.Size()-offset)))
	count, err := file.ReadAt(data, offset)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, r.failed("cannot read", part.String(), err)
	}
	return data[:count], nil
}

// find is look for those who need the folder to be there.
func (r *record) find() error {
	if err := r.look(); err != nil {
		return err
	}
	if r.root == nil {
		return fs.ErrNotExist
	}
	return nil
}

func (r *record) openPart(part store.Part, flags int) (*openFile, error) {
	file, err := describe(r.root.OpenFile(part.String(), flags|neverBlock, 0o600))
	if err == nil && !file.info.Mode().IsRegular() {
		_ = file.Close() // nothing was written through it
		return nil, errors.New("it is not a regular file")
	}
	return file, err
}

func (r *record) Check() error {
	if err := r.checkState(); err != nil || !r.wasListed {
		return err
	}
	parts, err := r.list()
	if err == nil && !slices.Equal(parts, r.listed) {
		return &conflict{r.stateName, replaced}
	}
	return err
}
