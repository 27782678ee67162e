package valkey

import (
	"bytes"
	"context"
	"crypto/rand"
	_ "embed"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/valkey-io/valkey-go"

	"github.com/stateup/stateup/apply/store"
)

const (
	// maxRecordSize is the server's own limit for one value.
	maxRecordSize = 512 << 20
	// minResendTime is how long an unanswered commit is sent again, at least.
	minResendTime = 3 * time.Second
	// tokenMargin is how much longer than that the server remembers a commit.
	tokenMargin = 2 * time.Minute
)

//go:embed commit.lua
var commitScript string

// record is a state in a hash: its format, state and version, and the tokens of
// recent commits. In one key, they are evicted, moved and replicated together.
type record struct {
	server *server
	key    string
}

// fetch returns the record's version, which is empty if there is no record, and one more field.
func (r record) fetch(ctx context.Context, field string) (version string, value []byte, err error) {
	var fields []valkey.ValkeyMessage
	err = r.server.query(ctx, func(client valkey.Client) (err error) {
		fields, err = client.Do(ctx, client.B().Hmget().Key(r.key).Field("format", "version", field).Build()).ToArray()
		return err
	})
	if err != nil || fields[0].IsNil() && fields[1].IsNil() && fields[2].IsNil() {
		return "", nil, err
	}
	format, _ := fields[0].ToString()
	version, _ = fields[1].ToString()
	if value, err = fields[2].AsBytes(); format != "1" || version == "" || err != nil {
		return "", nil, r.server.describe(fmt.Errorf("%s is not a record of format 1, the only one that this stateup knows (its format is %q)", r.key, format))
	}
	if value == nil {
		value = []byte{}
	}
	return version, value, nil
}

func (r record) View(ctx context.Context, read func(store.Version) error) error {
	version, state, err := r.fetch(ctx, "state")
	if err != nil {
		return err
	}
	return read(store.Version{Bytes: state, Exists: version != ""})
}

func (r record) Identity() string {
	return fmt.Sprintf("%s/%d/%s", r.server.options.InitAddress[0], r.server.options.SelectDB, r.key)
}

func (r record) Delete(ctx context.Context, _ time.Duration) (store.Outcome, error) {
	version, _, err := r.fetch(ctx, "format")
	if err != nil || version == "" {
		return store.NotWritten, err
	}
	client, err := r.server.connect()
	if err != nil {
		return store.NotWritten, r.server.describe(err)
	}
	removed, err := client.Do(ctx, client.B().Del().Key(r.key).Build()).AsBool()
	if _, refused := valkey.IsValkeyErr(err); refused {
		return store.NotWritten, r.server.describe(err)
	}
	if err != nil {
		return store.Unknown, r.server.describe(err)
	}
	if !removed {
		return store.NotWritten, nil
	}
	return store.Written, nil
}

func (r record) Stamp(ctx context.Context) (string, error) {
	version, _, err := r.fetch(ctx, "format")
	return version, err
}

func (r record) Update(ctx context.Context, timeout time.Duration, change store.Change) (outcome store.Outcome, err error) {
	deadline := time.Now().Add(timeout)
	for attempt := 1; ; attempt++ {
		started := time.Now()
		version, state, err := r.fetch(ctx, "state")
		if err != nil {
			return store.NotWritten, err
		}
		old := store.Version{Bytes: state, Exists: version != ""}
		write, err := change(old)
		if err != nil || !write.Changes(old) {
			return store.NotWritten, err
		}
		if write.Size() > maxRecordSize {
			return store.NotWritten, r.server.describe(errors.New("the result is larger than the server's size limit of 512 MB"))
		}
		outcome, err := r.commit(ctx, version, bytes.Join(write.Pieces, nil), max(timeout, minResendTime))
		if outcome != store.NotWritten || err != nil {
			return outcome, err
		}
		if time.Now().After(deadline) {
			return store.NotWritten, fmt.Errorf("%w after %v: other writers kept changing %s", store.ErrTimeout, timeout, r.key)
		}
		// Rivals take about as long as we did, so that is the unit of waiting.
		if !backOff(ctx, attempt, min(time.Since(started), time.Until(deadline))) {
			return store.NotWritten, context.Cause(ctx)
		}
	}
}

// commit stores state if the record still has the version. It returns NotWritten
// and no error if it had not.
func (r record) commit(ctx context.Context, version string, state []byte, resendTime time.Duration) (outcome store.Outcome, err error) {
	memory := resendTime + tokenMargin
	arguments := []string{version, rand.Text(), valkey.BinaryString(state), strconv.Itoa(int(memory.Seconds()) + 1)}
	patience := 2*time.Second + time.Duration(len(state))*time.Second/(4<<20)
	// Wall time, as the server's is: the monotonic clock stops while a machine sleeps.
	started, unanswered := time.Now().Round(0), false
	for attempt := 1; ; attempt++ {
		if err = context.Cause(ctx); err != nil {
			break
		}
		var client valkey.Client
		if client, err = r.server.connect(); err == nil {
			var won bool
			if won, err = r.send(ctx, client, arguments, patience*time.Duration(attempt)); won {
				return store.Written, nil
			}
			if err == nil && (!unanswered || time.Since(started) < memory) {
				return store.NotWritten, nil
			}
			if err == nil {
				err = errors.New("it no longer remembers that far back")
				break
			}
			_, refused := valkey.IsValkeyErr(err)
			unanswered = unanswered || !refused
		}
		if !unanswered && !isPassing(err) || attempt > 1 && time.Since(started) > resendTime {
			break
		}
		r.server.disconnect(client)
		backOff(ctx, attempt, 10*time.Millisecond)
	}
	if unanswered {
		return store.Unknown, fmt.Errorf("the commit was not answered, so its outcome is unknown: %w", r.server.describe(err))
	}
	return store.NotWritten, r.server.describe(err)
}

func (r record) send(ctx context.Context, client valkey.Client, arguments []string, patience time.Duration) (won bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	return client.Do(ctx, client.B().Eval().Script(commitScript).Numkeys(1).Key(r.key).Arg(arguments...).Build()).AsBool()
}
