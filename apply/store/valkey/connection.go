package valkey

import (
	"context"
	"errors"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	"github.com/valkey-io/valkey-go"
)

// usualSilence is how long a request may first go without a byte moving.
const usualSilence = 3 * time.Second

// readTimeouts say how long a read waits for a server that is busy or restarting.
type readTimeouts struct {
	usual time.Duration
	// firstContact holds until the server has answered at all.
	firstContact time.Duration
}

// request is one exchange with the server. Its commands need no context of their
// own, as the connection ends them by cutting its sockets.
type request func(client valkey.Client) error

// connection outlives failures, by making a new link after each.
type connection struct {
	at       endpoint
	node     string // see newLink
	timeouts readTimeouts

	answered atomic.Bool // whether the server has ever replied

	mutex   sync.Mutex
	current *link // nil until needed
}

func (c *connection) link() *link {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.current == nil || c.current.life.Err() != nil {
		c.current = newLink(c.at, c.node)
	}
	return c.current
}

func (c *connection) close() {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.current != nil {
		c.current.cut(nil)
	}
}

// try makes a request once. It fails when ctx ends, or no byte moves for the time of silence.
func (c *connection) try(ctx context.Context, silence time.Duration, send request) error {
	if ctx.Err() != nil {
		return notSentError{context.Cause(ctx)}
	}
	link := c.link()
	stopWatchingSilence := link.cutWhenSilent(silence)
	defer stopWatchingSilence()
	stopWatchingContext := context.AfterFunc(ctx, func() { link.cut(nil) })
	defer stopWatchingContext()

	client, err := link.client()
	if err == nil {
		err = send(client)
	}
	if err == nil || isReply(err) {
		c.answered.Store(true)
	}
	if err == nil {
		return nil
	}
	// The next link also learns a cluster's layout anew.
	link.cut(nil)
	if ctx.Err() != nil {
		return withCause(err, context.Cause(ctx))
	}
	if cause := context.Cause(link.life); cause == errSilent { //nolint:errorlint // it is never wrapped there
		return withCause(err, cause)
	}
	return err
}

// retry repeats a request that is safe to repeat, for as long as it fails in a way
// that may pass and timeout allows. That is asked anew after each failure.
func (c *connection) retry(ctx context.Context, timeout func() time.Duration, send request) error {
	started := time.Now()
	silence := usualSilence
	for attempt := 1; ; attempt++ {
		err := c.try(ctx, silence, send)
		silence = nextSilence(silence, err)
		// There is always a second attempt, for the first may have met a link that died while idle.
		if err == nil || !mayPass(err) || attempt > 1 && time.Since(started) >= timeout() {
			return err
		}
		if err := sleep(ctx, backOff(attempt)); err != nil {
			return err
		}
	}
}

// nextSilence is more patient after an attempt that was given up, which may only have been slow.
func nextSilence(silence time.Duration, err error) time.Duration {
	if errors.Is(err, errSilent) {
		return 2 * silence
	}
	return silence
}

// within is a fixed timeout for retry.
func within(timeout time.Duration) func() time.Duration {
	return func() time.Duration { return timeout }
}

// readTimeout is the timeout for retry where the caller gives none.
func (c *connection) readTimeout() time.Duration {
	if c.answered.Load() {
		return c.timeouts.usual
	}
	return c.timeouts.firstContact
}

// backOff is a random pause that grows with the attempt, up to a third of a second.
func backOff(attempt int) time.Duration {
	return rand.N(5 * time.Millisecond << min(attempt, 6))
}

// sleep returns the cause of ctx, if that ends first.
func sleep(ctx context.Context, pause time.Duration) error {
	select {
	case <-ctx.Done():
	case <-time.After(pause):
	}
	return context.Cause(ctx)
}
