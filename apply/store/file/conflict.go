package file

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// conflict is another program's doing, which voids an attempt before it has
// written anything. The attempt can be made again.
type conflict struct {
	path  string
	cause cause
}

type cause int

const (
	overtaken    cause = iota // by another writer, before anything was read
	replaced                  // after it was read
	rewritten                 // in place
	lockAppeared              // STATE.lock, whose holder has not waited for us
	tidiedAway                // a file that we were writing beside the state
)

func (c *conflict) Error() string {
	switch c.cause {
	case rewritten:
		return c.path + " changed while it was being read: another program wrote to it in place, without the lock"
	case lockAppeared:
		return "another program created " + c.path + lockSuffix + " meanwhile"
	case tidiedAway:
		return "another program deleted files that were being written beside " + c.path
	default:
		return "another writer replaced " + c.path + " meanwhile"
	}
}

// final is the error for giving up, which no call around this one will retry.
func (c *conflict) final() error { return errors.New(c.Error()) }

const (
	// maxRewrites is how many writes in place one call outlasts. Such a writer
	// overwrites our updates too, so somebody had better hear of it.
	maxRewrites = 3
	// rewritePause gives a program that writes in place the time to finish.
	rewritePause = 30 * time.Millisecond
)

// retries decides whether a call makes another attempt.
type retries struct {
	rewrites int
}

// after returns the conflict in err if another attempt may do better, having
// waited if need be. Otherwise it returns nil, and the call's error.
func (r *retries) after(ctx context.Context, err error) (*conflict, error) {
	found, ok := errors.AsType[*conflict](err)
	if !ok {
		return nil, err
	}
	if ctx.Err() != nil {
		return nil, fmt.Errorf("cannot go on with %s: %w", found.path, context.Cause(ctx))
	}
	if found.cause == rewritten {
		r.rewrites++
		if r.rewrites > maxRewrites {
			return nil, found.final()
		}
		time.Sleep(rewritePause * time.Duration(r.rewrites))
	}
	return found, nil
}
