package valkey

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/stateup/stateup/apply/store"
)

const (
	// An unanswered write is sent again for the caller's timeout, but within these
	// bounds. The upper one limits the tokens that a busy record must hold.
	minResendTime = 3 * time.Second
	maxResendTime = 10 * time.Minute
	// tokenMargin is how much longer than that the server remembers a write.
	tokenMargin = 2 * time.Minute

	// smallestUploadLimit is the least that client-query-buffer-limit can be.
	smallestUploadLimit = 1 << 20
	// cancelGrace is how long a write that is under way may still take once it is called off.
	cancelGrace = 2 * time.Second
)

// write is one compare-and-set on a record: a commit or a deletion.
type write struct {
	lease     *lease
	operation string
	expected  string // the token that the record must still have
	token     string // its own, which makes sending it again safe
	payload   []string
	// workSize is how many bytes the server must handle, during which it is silent.
	workSize int
}

func newWrite(l *lease, operation, expected string) write {
	return write{lease: l, operation: operation, expected: expected, token: rand.Text()}
}

func (w write) uploadSize() int {
	size := 0
	for _, part := range w.payload {
		size += len(part)
	}
	return size
}

// send runs the write at most once on the server. NotWritten with no error means
// that another writer came first.
func (w write) send(ctx context.Context, timeout time.Duration) (store.Outcome, error) {
	server, key := w.lease.record.server, w.lease.record.key
	resendTime := min(max(timeout, minResendTime), maxResendTime)
	memory := resendTime + tokenMargin
	arguments := slices.Concat([]string{w.operation, w.lease.ticket, w.expected, w.token, seconds(memory)}, w.payload)
	silence := usualSilence + time.Duration(w.workSize>>22)*time.Second
	w.lease.writeToken.Store(w.token)
	sending, stop := withGrace(ctx)
	defer stop()

	started := time.Now()
	var doubt doubt
	var err error
	for attempt := 1; ctx.Err() == nil; attempt++ {
		var result answer
		sent := time.Now()
		err = server.data.try(sending, silence, server.script.request(&result, key, arguments...))
		if err == nil {
			return w.conclude(result, doubt, memory)
		}
		doubt.note(err, sent)
		silence = nextSilence(silence, err)
		if doubt.cuts >= 3 && w.uploadSize() > smallestUploadLimit {
			// A server that answers the withdrawal is up, so it is the upload that it will not take.
			if outcome := w.withdraw(doubt, memory); outcome != store.Unknown {
				return w.failure(ctx, outcome, doubt, err)
			}
		}
		outOfTime := time.Since(started) > timeout
		if doubt.exists() {
			outOfTime = time.Since(doubt.since) > resendTime
		}
		if !mayPass(err) || attempt > 1 && outOfTime {
			break
		}
		_ = sleep(ctx, backOff(attempt)) // the loop's condition sees to ctx
	}
	if !doubt.exists() {
		return w.failure(ctx, store.NotWritten, doubt, err)
	}
	return w.failure(ctx, w.withdraw(doubt, memory), doubt, err)
}

// doubt is what is known of the attempts that may have run, but were not answered.
type doubt struct {
	// since is when the first was sent. It is wall time, as the server's is: the
	// monotonic clock stops while a machine sleeps.
	since time.Time
	// cuts counts those whose connection was closed by the other end.
	cuts int
}

func (d *doubt) exists() bool { return !d.since.IsZero() }

func (d *doubt) note(err error, sent time.Time) {
	if !mayHaveRun(err) {
		return
	}
	if !d.exists() {
		d.since = sent.Round(0)
	}
	if !isReply(err) && !errors.Is(err, errSilent) {
		d.cuts++
	}
}

// conclude turns the script's answer into an outcome.
func (w write) conclude(result answer, doubt doubt, memory time.Duration) (store.Outcome, error) {
	switch {
	case result.status == "written":
		w.lease.noteWritten()
		return store.Written, nil
	case result.status != "lost":
		return store.Unknown, w.unknown(fmt.Errorf("it answered %.40q", result.status))
	case doubt.exists() && time.Since(doubt.since) >= memory:
		return store.Unknown, w.unknown(errors.New("it no longer remembers that far back"))
	}
	return store.NotWritten, nil
}

// withdraw asks whether the write is in and, if it is not, bars a copy that is still on its way.
func (w write) withdraw(doubt doubt, memory time.Duration) store.Outcome {
	server, key := w.lease.record.server, w.lease.record.key
	var result answer
	err := server.data.try(context.Background(), usualSilence, server.script.request(&result, key, "withdraw", w.token, seconds(memory)))
	if err != nil {
		return store.Unknown
	}
	outcome, _ := w.conclude(result, doubt, memory) // the error to tell is the write's own
	return outcome
}

// failure words the end of a write whose last attempt failed with err.
func (w write) failure(ctx context.Context, outcome store.Outcome, doubt doubt, err error) (store.Outcome, error) {
	if ctx.Err() != nil {
		err = context.Cause(ctx)
	} else if (doubt.cuts > 0 || replyStarts(err, "Protocol error")) && w.uploadSize() > smallestUploadLimit {
		const hint = "%w; the upload of %.1f MB is probably over the server's client-query-buffer-limit or proto-max-bulk-len"
		err = fmt.Errorf(hint, err, float64(w.uploadSize())/1e6)
	}
	switch outcome {
	case store.Written:
		return outcome, nil
	case store.NotWritten:
		return outcome, w.lease.record.server.describe(ctx, err)
	default:
		return outcome, w.unknown(err)
	}
}

func (w write) unknown(err error) error {
	return fmt.Errorf("the %s was not answered, so its outcome is unknown: %w", w.operation, w.lease.record.server.at.describe(err))
}

// withGrace returns a context that ends cancelGrace after ctx.
func withGrace(ctx context.Context) (graceful context.Context, stop func()) {
	graceful, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stopWatching := context.AfterFunc(ctx, func() { time.AfterFunc(cancelGrace, cancel) })
	return graceful, func() {
		stopWatching()
		cancel()
	}
}

// seconds rounds up, for the script.
func seconds(d time.Duration) string { return strconv.Itoa(int(d/time.Second) + 1) }
