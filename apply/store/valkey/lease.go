package valkey

import (
	"context"
	"crypto/rand"
	"fmt"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/stateup/stateup/apply/store"
)

const (
	// renewalInterval is a fifth of LEASE in script_queue.lua.
	renewalInterval = 400 * time.Millisecond
	// courtesy is how long the first in the queue lets others go before it.
	courtesy = 5 * time.Millisecond
	// longestPause is the most time between a waiting writer's visits to the queue.
	longestPause = 400 * time.Millisecond
)

// lease is one writer's claim to go next on a record. It only orders writers: one
// that has lost it without knowing is still stopped by the compare-and-set.
//
// Waiting writers poll, since being woken needs commands and channels that the user
// may not have. Were the order strict, the lease would lie idle whenever the next one
// slept. So, as with Go's own mutex, whoever finds it free takes it, until the first
// in the queue has waited a moment and insists. Then that one goes next.
type lease struct {
	record *record
	ticket string
	// mustLeave is whether the server may still know the ticket, as the holder's or in the queue.
	mustLeave bool
	// writeToken is the string token of the holder's latest write, or empty before the first.
	writeToken atomic.Value

	mutex   sync.Mutex // held during a renewal
	renewal *time.Timer
	renewed bool
	ended   bool
}

func newLease(r *record) *lease {
	l := &lease{record: r, ticket: rand.Text()}
	l.writeToken.Store("")
	return l
}

// turn is what a writer learns on getting the lease.
type turn struct {
	// token is the record's at that moment, if hasToken.
	token    string
	hasToken bool
}

// await returns once this writer holds the lease, which is then renewed until end.
// The wait may last for timeout from started.
func (l *lease) await(ctx context.Context, started time.Time, timeout time.Duration) (turn, error) {
	server := l.record.server
	place, placeSince := 0, time.Now()
	for {
		insists := place == 1 && time.Since(placeSince) >= courtesy
		var queued answer
		visit := server.script.request(&queued, l.record.key, "queue", l.ticket, strconv.FormatBool(insists))
		err := server.data.retry(ctx, within(timeout-time.Since(started)), visit)
		if isRefusal(err) && !replyStarts(err, "WRONGPASS ", "NOAUTH ") {
			// The user may only read, or the server is full or a replica. That need
			// not stop an update that writes nothing, and any other will be told.
			return turn{}, nil
		}
		if err != nil {
			l.mustLeave = ctx.Err() != nil // otherwise the server is out of reach
			return turn{}, server.describe(ctx, err)
		}
		l.mustLeave = true
		if len(queued.values) != 2 {
			return turn{}, server.describe(ctx, fmt.Errorf("the reply about the queue of %s is malformed", l.record.key))
		}
		newPlace, _ := strconv.Atoi(queued.values[0])
		if newPlace == 0 {
			l.startRenewing()
			return turn{token: queued.values[1], hasToken: true}, nil
		}
		if newPlace != place {
			place, placeSince = newPlace, time.Now()
		}

		left := timeout - time.Since(started)
		if left <= 0 {
			return turn{}, fmt.Errorf("%w after %v: other writers held the lease on %s", store.ErrTimeout, timeout, l.record.key)
		}
		if err := sleep(ctx, min(pauseAt(place, time.Since(placeSince)), left)); err != nil {
			return turn{}, err
		}
	}
}

// pauseAt is how long to stay away from a place in the queue, after so long in it. The
// first looks often, so that the lease is not left idle; the rest must not swamp the server.
func pauseAt(place int, waited time.Duration) time.Duration {
	unit := min(max(waited/16, time.Millisecond), 10*time.Millisecond)
	return min(unit*time.Duration(3*place-2), longestPause)
}

func (l *lease) startRenewing() {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.renewal == nil {
		l.renewal = time.AfterFunc(renewalInterval, l.renew)
	}
}

// renew leaves a failure to the next renewal.
func (l *lease) renew() {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.ended {
		return
	}
	l.renewed = true
	server := l.record.server
	renewal := server.script.request(new(answer), l.record.key, "renew", l.ticket, l.writeToken.Load().(string))
	_ = server.renewals.try(context.Background(), usualSilence, renewal)
	l.renewal.Reset(renewalInterval)
}

// noteWritten records that a write has given up the lease.
func (l *lease) noteWritten() { l.mustLeave = false }

// end gives up the lease, or the place in the queue. If that fails, it soon lapses.
func (l *lease) end() {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.ended = true
	if l.renewal != nil {
		l.renewal.Stop()
	}
	// A renewal that set out just before the write may have taken the lease again.
	if l.mustLeave || l.renewed {
		server := l.record.server
		_ = server.data.try(context.Background(), time.Second, server.script.request(new(answer), l.record.key, "leave", l.ticket))
	}
}
