package file

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"runtime/debug"

	"github.com/stateup/stateup/apply/internal/limit"
	"github.com/stateup/stateup/apply/store"
)

// openFile is a file, and how it was at one moment.
type openFile struct {
	*os.File
	info fs.FileInfo
}

// describe completes the result of opening a file.
func describe(file *os.File, err error) (*openFile, error) {
	if err != nil {
		return nil, err
	}
	info, err := file.Stat()
	if err != nil {
		_ = file.Close() // nothing was written through it
		return nil, err
	}
	return &openFile{file, info}, nil
}

func open(path string, flags int, mode fs.FileMode) (*openFile, error) {
	return describe(os.OpenFile(path, flags|neverBlock, mode))
}

// stateFile is one version of a state, open for as long as its bytes are in use.
type stateFile struct {
	*openFile
	bytes    []byte
	isMapped bool
}

// openState returns nil, and no error, if there is no state.
func openState(path string, flags int) (*stateFile, error) {
	forWriting := flags&os.O_RDWR != 0
	file, err := open(path, flags, 0)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case forWriting && errors.Is(err, fs.ErrPermission):
		return nil, store.Failed(path+" is read-only for this user", err)
	case err != nil:
		return nil, store.Failed("cannot open "+path, err)
	}
	err = checkRegular(path, file.info)
	permissions := file.info.Mode().Perm()
	if err == nil && forWriting && permissions&0o222 == 0 { // even for root: somebody meant it
		err = fmt.Errorf("%s is read-only (mode %04o)", path, permissions)
	}
	if err != nil {
		_ = file.Close() // nothing was written through it
		return nil, err
	}
	return &stateFile{openFile: file}, nil
}

func (f *stateFile) close() {
	if f.isMapped {
		unmap(f.bytes)
	}
	_ = f.Close() // nothing was written through it
}

// load maps the file if that is allowed and pays, and otherwise reads it.
func (f *stateFile) load(mayMap bool) error {
	size := f.info.Size()
	if size > limit.MaxSize {
		return fmt.Errorf("%s is %w", f.Name(), limit.ErrTooLarge)
	}
	if mayMap && size >= mapFrom {
		f.bytes, f.isMapped = mapFile(f.File, int(size))
		if f.isMapped {
			return nil
		}
	}
	// The size is only a guess: in /proc it is 0. So read on to the end.
	buffer := bytes.NewBuffer(make([]byte, 0, size+bytes.MinRead))
	length, err := buffer.ReadFrom(io.LimitReader(f.File, limit.MaxSize+1))
	if err != nil {
		return store.Failed("cannot read "+f.Name(), err)
	}
	if length > limit.MaxSize {
		return fmt.Errorf("%s is %w", f.Name(), limit.ErrTooLarge)
	}
	f.bytes = buffer.Bytes()
	return nil
}

func (f *stateFile) version(record store.Record) store.Version {
	return store.Version{Bytes: f.bytes, Exists: true, Modified: f.info.ModTime(), Record: record}
}

// guard runs use, which reads the file. If that fails, faults or panics because
// the file was being written in place, the error is a conflict instead. It covers
// only the calling goroutine.
func (f *stateFile) guard(use func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		panicked := recover()
		_, isFault := panicked.(interface{ Addr() uintptr })
		switch {
		case panicked == nil && err == nil:
		case f.wasRewritten():
			err = &conflict{f.Name(), rewritten}
		case isFault:
			err = fmt.Errorf("cannot read %s: a part of it has gone, or its device has failed", f.Name())
		case panicked != nil:
			panic(panicked)
		}
	}()
	return use()
}

// checkStill fails if the file has been written in place since it was described.
func (f *stateFile) checkStill() error {
	if f.wasRewritten() {
		return &conflict{f.Name(), rewritten}
	}
	return nil
}

func (f *stateFile) wasRewritten() bool {
	now, err := f.Stat()
	return err == nil && differ(f.info, now)
}

// differ reports whether a file may have been written between two looks at it.
func differ(before, after fs.FileInfo) bool {
	if before.Size() != after.Size() || !before.ModTime().Equal(after.ModTime()) {
		return true
	}
	// A writer can put the modification time back, as cp -p does, but not the
	// change time. That also moves when the file is replaced, which harms no reader.
	return linkCount(before) == linkCount(after) && !changeTime(before).Equal(changeTime(after))
}
