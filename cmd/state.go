package cmd

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/stateup/stateup/apply"
	"github.com/stateup/stateup/apply/store"
	"github.com/stateup/stateup/apply/store/file"
)

const (
	standardStream = "-"
	stdinName      = "<stdin>"
)

// location is a STATE argument.
type location struct {
	name  string      // as messages give it
	state store.State // nil for standard input or output
	// missingIsEmpty holds for names. A missing file is more likely a typing mistake.
	missingIsEmpty bool
}

func (l location) isStream() bool { return l.state == nil }

// readsOnce reports whether l is standard input, a pipe such as <(...), or a device.
func (l location) readsOnce() bool {
	if l.isStream() || strings.HasPrefix(l.name, "@") {
		return l.isStream()
	}
	info, err := os.Stat(l.name)
	return err == nil && !info.Mode().IsRegular() && !info.IsDir()
}

func (s *session) locate(arg string) (location, error) {
	l, err := s.parseLocation(arg)
	if file, ok := l.state.(interface{ Path() string }); ok && s.isStdout(file.Path()) {
		const advice = "drop the redirection, as stateup writes the state itself (with >, the shell has already emptied it)"
		return l, fmt.Errorf("%s is also standard output; %s", arg, advice)
	}
	return l, err
}

func (s *session) parseLocation(arg string) (location, error) {
	switch {
	case arg == standardStream:
		return location{name: stdinName}, nil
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
		return location{name: arg, state: s.store.State(name), missingIsEmpty: true}, nil
	case isInline(arg) && strings.ContainsAny(arg, `":`):
		return location{}, usageError("STATE looks like JSON; name the state first, and then the update")
	}
	return location{name: arg, state: file.New(arg)}, nil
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
	file, err := os.Stat(path)
	return err == nil && os.SameFile(output, file)
}

func (s *session) openStore() (err error) {
	if s.store != nil {
		return nil
	}
	where := s.storeLocation
	if where == "" {
		if where, err = defaultStore(); err != nil {
			return fmt.Errorf("there is no default store, so give --store: %w", err)
		}
	}
	if s.store, err = storeAt(where); err != nil {
		return usageError("%w", err)
	}
	return nil
}

func defaultStore() (string, error) {
	if base := os.Getenv("XDG_STATE_HOME"); filepath.IsAbs(base) {
		return filepath.Join(base, "stateup"), nil
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, ".local", "state", "stateup"), err
}

// viewBytes reads a state without its lock.
func (s *session) viewBytes(l location, use func([]byte) error) error {
	if l.readsOnce() {
		data, err := s.readStream(l)
		if err != nil {
			return err
		}
		if apply.IsBlank(data) && l.name != os.DevNull {
			return fmt.Errorf("the state in %s is empty; did the command that writes it fail? For an empty state, pass {}", l.name)
		}
		return use(data)
	}
	return l.state.View(s.guard.ctx, func(version store.Version) error {
		if !version.Exists && !l.missingIsEmpty {
			return store.Failed("cannot open "+l.name, syscall.ENOENT)
		}
		return use(version.Bytes)
	})
}

// view opens a state for as long as use runs.
func (s *session) view(l location, use func(*apply.State) error) error {
	return s.viewBytes(l, func(data []byte) error {
		s.log.showProgress("reading " + l.name)
		state, err := apply.Open(l.name, data, s.now())
		if err != nil {
			return err
		}
		return use(state)
	})
}
