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
	// longestPause is the most time between a waiting writer's visits to the queue.
	longestPause = 200 * time.Millisecond
)

// lease is one writer's place in a record's queue. It only orders writers: one
// that has lost it without knowing is still stopped by the compare-and-set.
type lease struct {
	record *record
	ticket string
	// mayBeQueued is whether the ticket must be taken out of the queue at the end.
	mayBeQueued bool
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

// turn is what a writer learns on coming to the head of the queue.
type turn struct {
	// token is the record's at that moment, if hasToken.
	token    string
	hasToken bool
}

// await joins the queue if need be, and returns once this writer heads it. From
// then until end, the lease is renewed. The wait may last for timeout from started.
func (l *lease) await(ctx context.Context, started time.Time, timeout time.Duration) (turn, error) {
	server := l.record.server
	joined := time.Now()
	aheadAtFirst := 0
	for {
		var queued answer
		err := server.data.retry(ctx, within(timeout-time.Since(started)), server.script.request(&queued, l.record.key, "queue", l.ticket))
		if isRefusal(err) && !replyStarts(err, "WRONGPASS ", "NOAUTH ") {
			// The user may only read, or the server is full or a replica. That need
			// not stop an update that writes nothing, and any other will be told.
			return turn{}, nil
		}
		if err != nil {
			l.mayBeQueued = l.mayBeQueued || ctx.Err() != nil // otherwise the server is out of reach
			return turn{}, server.describe(ctx, err)
		}
		l.mayBeQueued = true
		if len(queued.values) != 2 {
			return turn{}, server.describe(ctx, fmt.Errorf("the reply about the queue of %s is malformed", l.record.key))
		}
		ahead, _ := strconv.Atoi(queued.values[0])
		if ahead == 0 {
			l.startRenewing()
			return turn{token: queued.values[1], hasToken: true}, nil
		}

		left := timeout - time.Since(started)
		if left <= 0 {
			return turn{}, fmt.Errorf("%w after %v: other writers held the lease on %s", store.ErrTimeout, timeout, l.record.key)
		}
		aheadAtFirst = max(aheadAtFirst, ahead)
		pace := time.Since(joined) / time.Duration(aheadAtFirst-ahead+1)
		if err := sleep(ctx, min(pauseFor(ahead, pace), left)); err != nil {
			return turn{}, err
		}
	}
}

// pauseFor is how long to stay away from a queue in which a turn has been taking
// pace. The next writer looks often, so that the lease is not left idle; the others
// come back well before their turn. Being woken would need commands and channels
// that the user may not have.
func pauseFor(ahead int, pace time.Duration) time.Duration {
	pace = min(pace, 40*time.Millisecond)
	return min(pace/8+time.Duration(ahead-1)*pace/3, longestPause)
}

func (l *lease) startRenewing() {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.renewal == nil {
		l.renewal = time.AfterFunc(renewalInterval, l.renew)
	}
}

// renew joins the queue again if a restart has emptied it. A failure is left to the next renewal.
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

// noteWritten records that a write has taken the ticket out of the queue.
func (l *lease) noteWritten() { l.mayBeQueued = false }

// end gives up the lease, or the place in the queue. If that fails, it soon lapses.
func (l *lease) end() {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.ended = true
	if l.renewal != nil {
		l.renewal.Stop()
	}
	// A renewal that set out just before the write may have joined the queue again.
	if l.mayBeQueued || l.renewed {
		server := l.record.server
		_ = server.data.try(context.Background(), time.Second, server.script.request(new(answer), l.record.key, "leave", l.ticket))
	}
}
