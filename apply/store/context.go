package store

import "context"

type exclusiveKey struct{}

// Exclusive marks the updates under ctx as ones whose change should not run twice,
// so that their writers queue even for a state that does not exist yet. For a file,
// that takes a claim beside it while change runs: a process that ends without
// cancelling ctx leaves it to the next write.
//
// A program that ignores the lock can still make change run again.
func Exclusive(ctx context.Context) context.Context {
	return context.WithValue(ctx, exclusiveKey{}, true)
}

// IsExclusive reports whether ctx comes from [Exclusive].
func IsExclusive(ctx context.Context) bool { return ctx.Value(exclusiveKey{}) != nil }

type allowEmptiedKey struct{}

// AllowEmptied marks the calls under ctx as being about a state's history, and not
// about what it holds now. A file that another program has emptied is then a blank
// version like any other, and no error.
func AllowEmptied(ctx context.Context) context.Context {
	return context.WithValue(ctx, allowEmptiedKey{}, true)
}

// AllowsEmptied reports whether ctx comes from [AllowEmptied].
func AllowsEmptied(ctx context.Context) bool { return ctx.Value(allowEmptiedKey{}) != nil }
