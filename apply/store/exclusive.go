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
