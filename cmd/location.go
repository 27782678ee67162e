package cmd

import (
	"fmt"
	"os"
	"strings"

	"github.com/stateup/stateup/apply/store"
	"github.com/stateup/stateup/apply/store/file"
	"github.com/stateup/stateup/apply/txn"
)

const (
	standardStream = "-"
	stdinName      = "<stdin>"
)

type locationKind int

const (
	inStream locationKind = iota // standard input or output
	inFile
	inStore // an @name
)

// location is a STATE argument.
type location struct {
	kind   locationKind
	name   string      // as messages give it
	stored store.State // unless it is a stream
}

// locate reads a STATE argument. It touches no state.
func (s *session) locate(arg string) (location, error) {
	l, err := s.parseLocation(arg)
	if err != nil {
		return location{}, err
	}
	if path := l.filePath(); path != "" && s.isStdout(path) {
		const advice = "drop the redirection, as stateup writes the state itself (with >, the shell has already emptied it)"
		return location{}, fmt.Errorf("%s is also standard output; %s", arg, advice)
	}
	return l, nil
}

// locateStored is locate for what needs a state that can have a history.
func (s *session) locateStored(what, arg string) (location, error) {
	l, err := s.locate(arg)
	if err != nil {
		return location{}, err
	}
	return l, l.checkRereadable(what)
}

func (s *session) parseLocation(arg string) (location, error) {
	switch {
	case arg == standardStream:
		return location{kind: inStream, name: stdinName}, nil
	case arg == "":
		return location{}, usageError("STATE is empty; is a shell variable unset?")
	case isURL(arg):
		return location{}, usageError("STATE is a URL; give that with --store, and name the state as @name")
	case strings.HasPrefix(arg, "@"):
		name, err := store.ParseName(arg)
		if err != nil {
			return location{}, usageError("%w; for a file, write ./%s", err, arg)
		}
		if err := s.openStore(); err != nil {
			return location{}, err
		}
		return location{kind: inStore, name: arg, stored: s.store.State(name)}, nil
	case isInline(arg) && strings.ContainsAny(arg, `":`):
		return location{}, usageError("STATE looks like JSON; name the state first, and then the update")
	case looksLikeFilter(arg) && !exists(arg):
		// In jq's order of arguments, the state would be taken for the update.
		return location{}, usageError("STATE looks like a filter (for a file, write ./%s); %s", arg, filterAdvice)
	}
	return location{kind: inFile, name: arg, stored: file.New(arg)}, nil
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// filePath returns the file that holds the state, or "" if none does.
func (l location) filePath() string {
	if inFile, ok := l.stored.(interface{ Path() string }); ok {
		return inFile.Path()
	}
	return ""
}

// readsOnce reports whether l is standard input, a pipe such as <(...), or a device.
func (l location) readsOnce() bool {
	if l.kind != inFile {
		return l.kind == inStream
	}
	info, err := os.Stat(l.name)
	return err == nil && !info.Mode().IsRegular() && !info.IsDir()
}

// checkRereadable refuses what readsOnce to a verb or flag that comes back to the state.
func (l location) checkRereadable(what string) error {
	if l.readsOnce() {
		return usageError("%s needs a regular file or a name", what)
	}
	return nil
}

func (s *session) isStdout(path string) bool {
	stdout, ok := s.stdout.(*os.File)
	if !ok {
		return false
	}
	output, err := stdout.Stat()
	if err != nil || !output.Mode().IsRegular() {
		return false
	}
	state, err := os.Stat(path)
	return err == nil && os.SameFile(output, state)
}

// handle returns the stored state at l. Reading a missing file through it is an
// error, as that is likely a typing mistake; a missing name is {}.
func (s *session) handle(l location) *txn.Handle {
	handle := txn.New(l.name, unlessHeld(l))
	handle.LockTimeout = s.lockTimeout
	handle.MustExist = l.kind == inFile
	handle.Clock = s.clock
	handle.OnProgress = s.onProgress
	return handle
}

// source returns the state at l, to read. What can be read only once is read
// now, so that no lock is held while waiting for it.
func (s *session) source(l location) (*txn.Source, error) {
	if s.at != nil {
		return s.pastSource(l)
	}
	if !l.readsOnce() {
		return &s.handle(l).Source, nil
	}
	data, err := s.readStream(l)
	if err != nil {
		return nil, err
	}
	source := txn.NewSource(l.name, txn.Bytes(data))
	source.RefuseBlank = l.name != os.DevNull
	source.Clock = s.clock
	source.OnProgress = s.onProgress
	return source, nil
}

// sourceToCopy is source for -o and diff. There, a blank file would pass for a
// state that has lost everything.
func (s *session) sourceToCopy(l location) (*txn.Source, error) {
	source, err := s.source(l)
	if err != nil {
		return nil, err
	}
	source.RefuseBlank = l.name != os.DevNull
	return source, nil
}
