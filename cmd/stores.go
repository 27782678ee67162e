package cmd

import (
	"errors"
	"net"
	"slices"
	"strings"

	"github.com/stateup/stateup/apply/store"
	"github.com/stateup/stateup/apply/store/file"
	"github.com/stateup/stateup/apply/store/valkey"
)

// storeAt returns the store at location: a redis://, rediss:// or unix:// URL, or
// else a directory. It touches neither until the store is used.
func storeAt(location string) (store.Store, error) {
	if isURL(location) {
		return valkey.Open(location)
	}
	// Taken for a directory, it would give each machine a store of its own.
	if host, port, err := net.SplitHostPort(location[strings.LastIndex(location, "@")+1:]); err == nil &&
		!strings.ContainsAny(host, `/\`) && port != "" && strings.Trim(port, "0123456789") == "" {
		return nil, errors.New("the store looks like a server's address; put redis:// before it, or for a directory, ./")
	}
	return file.Directory(location), nil
}

// isURL reports whether location is meant as a URL, and so may hold a password.
func isURL(location string) bool {
	scheme, _, found := strings.Cut(location, ":")
	return found && slices.Contains([]string{"redis", "rediss", "unix"}, scheme) || strings.Contains(location, "://")
}
