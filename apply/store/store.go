// Package store keeps states as bytes, and changes them one atomic step at a
// time. It knows nothing of JSON. A state lives in a [File], or under a [Name]
// in a [Store]: a directory, or a Valkey or Redis server.
package store

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"runtime/debug"
	"slices"
	"strings"
	"time"
)

// MaxSize is the most bytes in a state.
const MaxSize = 2 << 30

// State is one stored state. One suite tests this contract on every kind.
type State interface {
	// Read returns one whole version of the state, without waiting for writers.
	// If there is no state, the error is fs.ErrNotExist.
	Read(ctx context.Context) (*Snapshot, error)

	// Update replaces the state by what change makes of it, and no other update
	// comes between. It waits up to timeout for other writers, and with 0 tries
	// once. change may run more than once; only the last run counts, and its
	// error is returned as it is.
	//
	// written reports that the state was replaced, or may have been. If it is
	// false, the state is as it was, whatever the error.
	Update(ctx context.Context, timeout time.Duration, change Change) (written bool, err error)

	// Stamp cheaply returns a text that differs after each update. It may also
	// differ when there was none.
	Stamp(ctx context.Context) (string, error)
}

// Change makes a new state, in pieces, from the old one, which is nil if there
// is none. The pieces may alias old, but old is read-only and is gone once
// Update returns. For nil pieces, or the same bytes, nothing is written.
type Change func(old []byte) (pieces [][]byte, err error)

// Snapshot is one version of a state.
type Snapshot struct {
	// Bytes is read-only and is gone after Close. It may be a mapped file, so
	// use it inside CatchFaults.
	Bytes   []byte
	release func()
}

// Close frees the bytes. It does nothing on nil, or a second time.
func (s *Snapshot) Close() {
	if s != nil && s.release != nil {
		s.release()
		*s = Snapshot{}
	}
}

// Store holds states by name.
type Store interface {
	// State returns the state of that name, which need not exist yet.
	State(name Name) State
	// List returns the names that have a state and, after their @, start with
	// prefix. They are in order.
	List(ctx context.Context, prefix string) ([]Name, error)
	Close()
}

// Open returns the store at location: a redis://, rediss:// or unix:// URL, or
// else a directory. It touches neither until the store is used.
func Open(location string) (Store, error) {
	if IsURL(location) {
		return openValkey(location)
	}
	// Taken for a directory, it would give each machine a store of its own.
	if host, port, err := net.SplitHostPort(location[strings.LastIndex(location, "@")+1:]); err == nil &&
		!strings.ContainsAny(host, `/\`) && port != "" && strings.Trim(port, "0123456789") == "" {
		return nil, errors.New("the store looks like a server's address; put redis:// before it, or for a directory, ./")
	}
	return directory(location), nil
}

// IsURL reports whether location is meant as a URL, and so may hold a password.
func IsURL(location string) bool {
	scheme, _, found := strings.Cut(location, ":")
	return found && slices.Contains([]string{"redis", "rediss", "unix"}, scheme) || strings.Contains(location, "://")
}

// Errors to test for with errors.Is.
var (
	ErrTimeout  = errors.New("timed out")
	ErrTooLarge = errors.New("larger than the size limit of 2 GiB")
)

var errChangedUnderUs = errors.New("the state changed while it was being read: another program wrote to it in place, without the lock")

// CatchFaults runs use, and turns the fault from a mapped file that somebody
// has truncated into an error. It covers only the calling goroutine.
func CatchFaults(use func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if cause := recover(); cause != nil {
			if _, isFault := cause.(interface{ Addr() uintptr }); !isFault {
				panic(cause)
			}
			err = errChangedUnderUs
		}
	}()
	return use()
}

// needsWrite reports whether pieces are a new state.
func needsWrite(old []byte, pieces [][]byte) bool {
	if pieces == nil || old == nil || sizeOf(pieces) != len(old) {
		return pieces != nil
	}
	for _, piece := range pieces {
		if !bytes.HasPrefix(old, piece) {
			return true
		}
		old = old[len(piece):]
	}
	return false
}

func sizeOf(pieces [][]byte) (size int) {
	for _, piece := range pieces {
		size += len(piece)
	}
	return size
}

// failed words a failed step, without the system call's own name and path.
func failed(doing string, err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	} else if linkErr, ok := errors.AsType[*os.LinkError](err); ok {
		err = linkErr.Err
	}
	return fmt.Errorf("%s: %w", doing, err)
}
