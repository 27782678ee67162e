package valkey

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/valkey-io/valkey-go"

	"github.com/stateup/stateup/apply/store"
)

// record is a state in a hash, with its history, the queue of its writers and the
// tokens of recent writes. In one key, they are evicted, moved and replicated together.
type record struct {
	server *server
	key    string
	// held is the revision that was last read or written. It is not downloaded again.
	held atomic.Pointer[revision]
}

// revision is what a record held at one moment.
type revision struct {
	// token is that of the commit or deletion that made it, or empty if there is none.
	token  string
	exists bool
	state  []byte // never changed

	// mayHaveParts is false if it certainly has no history, which then costs no request.
	mayHaveParts bool
	ends         knownEnds
}

// plainVersion leaves out the history.
func (r *revision) plainVersion() store.Version {
	return store.Version{Bytes: r.state, Exists: r.exists}
}

// lend returns the version to hand to a caller's function.
func (r *record) lend(ctx context.Context, timeout func() time.Duration, current *revision) store.Version {
	version := current.plainVersion()
	version.Record = history{ctx: ctx, timeout: timeout, record: r, revision: current}
	return version
}

// maxViewRuns ends a read of the history that writers overtake every time.
const maxViewRuns = 100

func (r *record) View(ctx context.Context, read func(store.Version) error) error {
	timeout := r.server.data.readTimeout
	for run := 1; ; run++ {
		current, err := r.read(ctx, timeout, turn{})
		if err != nil {
			return err
		}
		err = read(r.lend(ctx, timeout, current))
		if !errors.Is(err, errOvertaken) || run == maxViewRuns {
			return err
		}
	}
}

func (r *record) Stamp(ctx context.Context) (string, error) {
	return r.token(ctx, r.server.data.readTimeout)
}

func (r *record) Identity() string { return r.server.identity() + "/" + r.key }

// read returns the current revision, which it downloads only if it is not the one held.
func (r *record) read(ctx context.Context, timeout func() time.Duration, known turn) (*revision, error) {
	if held := r.held.Load(); held != nil {
		if !known.hasToken {
			var err error
			if known.token, err = r.token(ctx, timeout); err != nil {
				return nil, err
			}
		}
		if held.token == known.token {
			return held, nil
		}
	}
	r.held.Store(nil) // so as not to have two large states in memory
	current, err := r.fetch(ctx, timeout, true)
	if err != nil {
		return nil, err
	}
	r.held.Store(current)
	return current, nil
}

func (r *record) token(ctx context.Context, timeout func() time.Duration) (string, error) {
	current, err := r.fetch(ctx, timeout, false)
	if err != nil {
		return "", err
	}
	return current.token, nil
}

// fetch reads the record in one command. Without withState, it learns only the
// token and whether there is a state.
func (r *record) fetch(ctx context.Context, timeout func() time.Duration, withState bool) (*revision, error) {
	names := []string{"format", "version", "deleted"}
	if withState {
		names = append(names, "state", "parts-latest")
		names = append(names, endFields(newestPart())...) // every update of a tracked state reads it
	}
	found, err := r.get(ctx, timeout, names)
	if err != nil {
		return nil, err
	}

	current := &revision{token: string(found["deleted"]), mayHaveParts: found.has("parts-latest")}
	current.ends.learnFrom(found)
	if !found.has("format") && !found.has("version") && !found.has("state") {
		return current, nil
	}
	if string(found["format"]) != "1" || len(found["version"]) == 0 || found.has("state") != withState {
		const problem = "%s is not a record of format 1, the only one that this stateup knows (its format is %.40q)"
		return nil, r.server.describe(ctx, fmt.Errorf(problem, r.key, found["format"]))
	}
	current.token = string(found["version"])
	current.exists = true
	current.state = found["state"]
	return current, nil
}

// get reads fields of the record.
func (r *record) get(ctx context.Context, timeout func() time.Duration, names []string) (fields, error) {
	var found fields
	err := r.server.data.retry(ctx, timeout, found.request(r.key, names))
	return found, r.server.describe(ctx, err)
}

// fields are those of a hash that were asked for and exist.
type fields map[string][]byte

func (f *fields) has(name string) bool {
	_, exists := (*f)[name]
	return exists
}

// request reads the named fields of key into f.
func (f *fields) request(key string, names []string) request {
	return func(client valkey.Client) error {
		values, err := do(client, client.B().Hmget().Key(key).Field(names...).Build()).ToArray()
		if err != nil {
			return err
		}
		if len(values) != len(names) {
			return fmt.Errorf("the reply has %d fields of %s, not %d", len(values), key, len(names))
		}
		*f = fields{}
		for i, value := range values {
			if value.IsNil() {
				continue
			}
			if (*f)[names[i]], err = value.AsBytes(); err != nil {
				return err
			}
		}
		return nil
	}
}
