package cmd

import (
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stateup/stateup/apply/store"
	"github.com/stateup/stateup/apply/store/file"
	"github.com/stateup/stateup/apply/store/valkey"
)

// storeAt returns the store at location: a redis://, rediss:// or unix:// URL, or
// else a directory. It touches neither until the store is used.
func (s *session) storeAt(location string) (store.Store, error) {
	if isURL(location) {
		return s.serverAt(location)
	}
	if looksLikeAddress(location) { // taken for a directory, it would give each machine a store of its own
		return nil, errors.New("the store looks like a server's address; put redis:// before it, or for a directory, ./")
	}
	return file.Directory(location), nil
}

func (s *session) serverAt(location string) (store.Store, error) {
	switch {
	case s.isCompleting:
		return valkey.OpenWithReadTimeout(location, 0)
	case s.lockTimeoutFlag.Changed:
		return valkey.OpenWithReadTimeout(location, s.lockTimeout)
	default:
		return valkey.Open(location)
	}
}

// looksLikeAddress recognises [user@]host:port.
func looksLikeAddress(location string) bool {
	address := location[strings.LastIndex(location, "@")+1:]
	host, port, err := net.SplitHostPort(address)
	if err != nil || strings.ContainsAny(host, `/\`) {
		return false
	}
	return port != "" && strings.Trim(port, "0123456789") == ""
}

// isURL reports whether location is meant as a URL, and so may hold a password.
func isURL(location string) bool {
	scheme, _, found := strings.Cut(location, ":")
	return found && slices.Contains([]string{"redis", "rediss", "unix"}, scheme) || strings.Contains(location, "://")
}

// openStore opens the store that names live in, unless it is open.
func (s *session) openStore() error {
	if s.store != nil {
		return nil
	}
	if s.storeLocation == "" {
		folder, err := defaultStore()
		if err != nil {
			return fmt.Errorf("there is no default store, so give --store: %w", err)
		}
		s.store = file.PrivateDirectory(folder)
		return nil
	}
	opened, err := s.storeAt(s.storeLocation)
	if err != nil {
		return usageError("%w", err)
	}
	s.store = opened
	return nil
}

func defaultStore() (string, error) {
	if base := os.Getenv("XDG_STATE_HOME"); filepath.IsAbs(base) {
		return filepath.Join(base, "stateup"), nil
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, ".local", "state", "stateup"), err
}
