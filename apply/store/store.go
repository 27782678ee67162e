// Package store is the contract for keeping states as bytes, and changing them
// one atomic step at a time. It knows nothing of JSON. Packages file and valkey
// implement it, and package storetest holds both to it.
//
// What must remain true: stored bytes are lent to a function and never returned,
// since they may be a mapped file; and [NotWritten] is reported only when the
// state is certainly as it was.
package store

import (
	"context"
	"time"
)

// State is one stored state, which need not exist yet.
type State interface {
	// View runs read on one whole version, without waiting for writers, and
	// returns its error as it is. A missing state is a version like any other.
	//
	// If the source changed under read, also by a fault or a panic that this
	// caused, the result is void: View runs read again, or fails saying so. So
	// read copies out what it needs, and prints nothing.
	View(ctx context.Context, read func(Version) error) error

	// Update replaces the state by what change makes of it, and no other update
	// comes between. It waits up to timeout for other writers, and with 0 tries
	// once. change may run more than once; only the last run counts, and its
	// error is returned as it is.
	Update(ctx context.Context, timeout time.Duration, change Change) (Outcome, error)

	// Delete removes the state and its history, waiting for other writers as
	// Update does. If there was no state, it returns NotWritten and no error.
	Delete(ctx context.Context, timeout time.Duration) (Outcome, error)

	// Stamp cheaply returns a text that differs after each update. It may also
	// differ when there was none.
	Stamp(ctx context.Context) (string, error)

	// Identity is the same for every name of one state, in any process. It holds
	// no password.
	Identity() string
}

// Change makes a new state from the old one.
type Change func(old Version) (Write, error)

// Outcome says what became of a write, whatever the error beside it.
type Outcome int

const (
	// NotWritten means that the state is as it was, so trying again is safe.
	NotWritten Outcome = iota
	// Written means that the state was replaced, and the change will last.
	Written
	// Unknown means that the state may have been replaced, or was replaced but
	// may not stay so. It always comes with an error.
	Unknown
)

func (o Outcome) String() string {
	return [...]string{NotWritten: "not written", Written: "written", Unknown: "unknown"}[o]
}

// Store holds states by name.
type Store interface {
	// State returns the state of that name.
	State(name Name) State
	// List returns the names that have a state and, after their @, start with
	// prefix. They are in order.
	List(ctx context.Context, prefix string) ([]Name, error)
	Close()
}
