package txn

import (
	"context"
	"errors"
	"math"
	"time"
)

const (
	// Forever is the patience that never runs out.
	Forever time.Duration = math.MaxInt64

	// pollInterval is how often Await asks whether the state has changed.
	pollInterval = 25 * time.Millisecond
	// settleTime is how long an unreadable state gets to change, before it counts
	// as broken and not as caught in the middle of another program's write.
	settleTime = 500 * time.Millisecond
)

// Await runs attempt, which reads or commits through h, and runs it again
// whenever the state may have changed or something in it has expired. In between
// it holds no lock. It ends when attempt is done or fails, or when patience has
// run out, and returns what attempt returned last.
//
// An [*UnreadableError] ends it only if the state then stays as it is.
func (h *Handle) Await(ctx context.Context, patience time.Duration, attempt func() (done bool, err error)) (done bool, err error) {
	started := time.Now()
	// The stamp is taken before the attempt, so that no write can slip in between.
	stamp, err := h.stored.Stamp(ctx)
	if err != nil {
		return false, err
	}
	for {
		h.nextDeadline = time.Time{}
		done, failure := attempt()
		_, unreadable := errors.AsType[*UnreadableError](failure)
		if done || failure != nil && !unreadable {
			return done, failure
		}
		left := patience - time.Since(started)
		if unreadable {
			left = min(left, settleTime)
		}
		var changed bool
		stamp, changed, err = h.awaitChange(ctx, stamp, left)
		if err != nil {
			return false, err
		}
		if !changed {
			return false, failure
		}
	}
}

// awaitChange returns once the stamp is not the one seen, a deadline has come,
// or patience has run out.
func (h *Handle) awaitChange(ctx context.Context, seen string, patience time.Duration) (stamp string, changed bool, err error) {
	started := time.Now()
	for left := patience; left > 0; left = patience - time.Since(started) {
		select {
		case <-ctx.Done():
			return "", false, context.Cause(ctx)
		case <-time.After(min(left, pollInterval)):
		}
		stamp, err := h.stored.Stamp(ctx)
		if err != nil {
			return "", false, err
		}
		expired := !h.nextDeadline.IsZero() && !h.Clock().Before(h.nextDeadline)
		if stamp != seen || expired {
			return stamp, true, nil
		}
	}
	return seen, false, nil
}
