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
	"os"
	"time"
)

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
	Release func()
}

// Close frees the bytes. It does nothing on nil, or a second time.
func (s *Snapshot) Close() {
	if s != nil && s.Release != nil {
		s.Release()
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

// ErrTimeout is wrapped by the error for a wait that ran out.
var ErrTimeout = errors.New("timed out")

// NeedsWrite reports whether pieces are a new state.
func NeedsWrite(old []byte, pieces [][]byte) bool {
	if pieces == nil || old == nil || SizeOf(pieces) != len(old) {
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

// SizeOf adds up the pieces.
func SizeOf(pieces [][]byte) (size int) {
	for _, piece := range pieces {
		size += len(piece)
	}
	return size
}

// Failed words a failed step, without the system call's own name and path.
func Failed(doing string, err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	} else if linkErr, ok := errors.AsType[*os.LinkError](err); ok {
		err = linkErr.Err
	}
	return fmt.Errorf("%s: %w", doing, err)
}
