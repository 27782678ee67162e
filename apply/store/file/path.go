package file

import (
	"errors"
	"fmt"
	"hash/fnv"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/stateup/stateup/apply/store"
)

// resolve follows links, a dangling last one too, so that every name of a state
// leads to one place and the links stay. What it finds there is a regular file,
// or nothing.
func resolve(name string) (path string, err error) {
	const maxLinks = 40
	path = name
	for range maxLinks {
		info, err := os.Lstat(path)
		switch {
		case errors.Is(err, fs.ErrNotExist) && name != "":
			return path, nil
		case err != nil:
			return "", store.Failed("cannot open "+name, err)
		case info.Mode().Type() != fs.ModeSymlink:
			return path, checkRegular(name, info)
		}
		path, err = follow(name, path, info)
		if err != nil {
			return "", err
		}
	}
	return "", fmt.Errorf("cannot open %s: too many levels of symbolic links", name)
}

// follow returns where a link points, provided that the kernel would follow it.
// It may not, under fs.protected_symlinks or on a nosymfollow mount.
func follow(name, link string, seen fs.FileInfo) (string, error) {
	target, err := os.Readlink(link)
	if err != nil {
		return "", store.Failed("cannot follow "+name, err)
	}
	end, err := os.Stat(link)
	if err == nil {
		err = checkRegular(name, end) // /dev/fd/63 leads to a pipe, which has no path
		if err != nil {
			return "", err
		}
	} else if !errors.Is(err, fs.ErrNotExist) {
		return "", store.Failed("cannot follow "+name, err)
	}
	// Had the link been away just then, the kernel's answer would not be about it.
	now, err := os.Lstat(link)
	if err != nil || !os.SameFile(seen, now) || !changeTime(seen).Equal(changeTime(now)) {
		return link, nil //nolint:nilerr // look at that name again
	}
	if filepath.IsAbs(target) {
		return target, nil
	}
	folder, _ := filepath.Split(link)
	return folder + target, nil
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

// folderOf does not clean the path: after a link, ".." is not what it seems.
func folderOf(path string) string {
	if folder, _ := filepath.Split(path); folder != "" {
		return folder
	}
	return "."
}

// hiddenBeside returns the path of a hidden file that belongs to the state at
// path. Its name is short, however long the state's is.
func hiddenBeside(path, suffix string) string {
	folder, name := filepath.Split(path)
	sum := fnv.New64a()
	sum.Write([]byte(name))
	return fmt.Sprintf("%s.stateup-%016x%s", folder, sum.Sum64(), suffix)
}

// isAbsent reports whether err says that a name beside the state has no file.
// The state's own name may leave no room for a suffix.
func isAbsent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENAMETOOLONG)
}

// names reports whether path is, right now, a name of the file that info describes.
func names(path string, info fs.FileInfo) bool {
	now, err := os.Lstat(path)
	return err == nil && os.SameFile(info, now)
}

// makeFolder is os.MkdirAll that also makes each new folder survive a power cut.
func makeFolder(folder string, mode fs.FileMode) error {
	_, err := os.Stat(folder)
	parent := folderOf(strings.TrimRight(filepath.ToSlash(folder), "/"))
	if !errors.Is(err, fs.ErrNotExist) || parent == folder {
		return err
	}
	if err := makeFolder(parent, mode); err != nil {
		return err
	}
	if err := os.Mkdir(folder, mode); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	return syncFolder(parent)
}

// cannotCreateBeside words the failure to create a file in the state's folder.
func cannotCreateBeside(path string, err error) error {
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return store.Failed(fmt.Sprintf("cannot write %s, as its directory does not exist", path), err)
	case errors.Is(err, fs.ErrPermission):
		return store.Failed(fmt.Sprintf("cannot write %s, as its directory is not writable", path), err)
	}
	return store.Failed("cannot write "+path, err)
}
