package valkey

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/stateup/stateup/apply/internal/limit"
	"github.com/stateup/stateup/apply/store"
)

const (
	// maxStateSize is the server's own limit for one value.
	maxStateSize = 512 << 20
	// deletionsKey lists the records that deletions have left. No state can have that name.
	deletionsKey = keyPrefix + ":deletions"
)

// attempt is one try at a write, under the lease. It returns again if another
// writer came first all the same.
type attempt func(*lease, turn) (outcome store.Outcome, again bool, err error)

// inTurn waits for the lease and runs try, for as long as that loses to writers
// that do not queue, or that took over a lease which had lapsed.
func (r *record) inTurn(ctx context.Context, timeout time.Duration, try attempt) (store.Outcome, error) {
	lease := newLease(r)
	defer lease.end()
	started := time.Now()
	for {
		turn, err := lease.await(ctx, started, timeout)
		if err != nil {
			return store.NotWritten, err
		}
		outcome, again, err := try(lease, turn)
		if !again {
			return outcome, err
		}
		if time.Since(started) >= timeout {
			return store.NotWritten, fmt.Errorf("%w after %v: other writers kept changing %s", store.ErrTimeout, timeout, r.key)
		}
	}
}

func (r *record) Update(ctx context.Context, timeout time.Duration, change store.Change) (store.Outcome, error) {
	return r.inTurn(ctx, timeout, func(lease *lease, turn turn) (store.Outcome, bool, error) {
		old, err := r.read(ctx, within(timeout), turn)
		if err != nil {
			return store.NotWritten, false, err
		}
		wanted, err := change(r.lend(ctx, within(timeout), old))
		if err != nil {
			return store.NotWritten, errors.Is(err, errOvertaken), err
		}
		if !wanted.Changes(old.plainVersion()) && wanted.Record.IsEmpty() {
			return store.NotWritten, false, nil
		}
		if wanted.Size() > limit.MaxSize {
			return store.NotWritten, false, fmt.Errorf("the result is %w", limit.ErrTooLarge)
		}
		if wanted.Size() > maxStateSize {
			return store.NotWritten, false, r.server.describe(ctx, errPastServerLimit)
		}

		commit, next := newCommit(lease, old, wanted)
		outcome, err := commit.send(ctx, timeout)
		if outcome == store.Written {
			r.held.Store(next)
		} else {
			r.held.Store(nil) // it may be out of date under the same token
		}
		return outcome, outcome == store.NotWritten && err == nil, err
	})
}

func (r *record) Delete(ctx context.Context, timeout time.Duration) (store.Outcome, error) {
	var deletion write
	outcome, err := r.inTurn(ctx, timeout, func(lease *lease, _ turn) (store.Outcome, bool, error) {
		old, err := r.fetch(ctx, within(timeout), false)
		if err != nil || !old.exists {
			return store.NotWritten, false, err
		}
		deletion = newWrite(lease, "delete", old.token)
		outcome, err := deletion.send(ctx, timeout)
		return outcome, outcome == store.NotWritten && err == nil, err
	})
	if outcome == store.Written {
		r.held.Store(nil)
		r.server.sweepLater(ctx, r.key, deletion.token)
	}
	return outcome, err
}

// sweepLater lists a deleted record, which still holds its tokens, and removes those
// that were listed long enough ago. The server cannot be asked to expire the key:
// a client of version 0.1.0 might write a new state into it meanwhile.
//
// A failure here leaves only a few small fields, so it is not reported.
func (s *server) sweepLater(ctx context.Context, key, token string) {
	var due answer
	enlist := s.script.request(&due, deletionsKey, "enlist", key+" "+token, seconds(maxResendTime+tokenMargin))
	if s.data.try(ctx, usualSilence, enlist) != nil {
		return
	}
	for _, deletion := range due.values {
		dueKey, _, _ := strings.Cut(deletion, " ")
		if err := s.data.try(ctx, usualSilence, s.script.request(new(answer), dueKey, "sweep")); err != nil && mayPass(err) {
			return
		}
	}
}
