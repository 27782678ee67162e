package valkey

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/valkey-io/valkey-go"

	"github.com/stateup/stateup/apply/store"
)

// record is a state in a hash, with the queue of its writers and the tokens of
// recent writes. In one key, they are evicted, moved and replicated together.
type record struct {
	server *server
	key    string
	// held is the revision that was last read or written. It is not downloaded again.
	held atomic.Pointer[revision]
}

// revision is what a record held at one moment. It never changes.
type revision struct {
	// token is that of the commit or deletion that made it, or empty if there is none.
	token  string
	exists bool
	state  []byte
}

func (r *revision) version() store.Version { return store.Version{Bytes: r.state, Exists: r.exists} }

func (r *record) View(ctx context.Context, read func(store.Version) error) error {
	current, err := r.read(ctx, r.server.data.readTimeout, turn{})
	if err != nil {
		return err
	}
	return read(current.version())
}

func (r *record) Stamp(ctx context.Context) (string, error) {
	current, err := r.fetch(ctx, r.server.data.readTimeout, false)
	if err != nil {
		return "", err
	}
	return current.token, nil
}

func (r *record) Identity() string { return r.server.identity() + "/" + r.key }

// read returns the current revision, which it downloads only if it is not the one held.
func (r *record) read(ctx context.Context, timeout func() time.Duration, known turn) (*revision, error) {
	if held := r.held.Load(); held != nil {
		if !known.hasToken {
			current, err := r.fetch(ctx, timeout, false)
			if err != nil {
				return nil, err
			}
			known.token = current.token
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

// fetch reads the record in one command. Without withState, it leaves the state out.
func (r *record) fetch(ctx context.Context, timeout func() time.Duration, withState bool) (*revision, error) {
	names := []string{"format", "version", "deleted"}
	if withState {
		names = append(names, "state")
	}
	var found fields
	err := r.server.data.retry(ctx, timeout, found.request(r.key, names))
	if err != nil {
		return nil, r.server.describe(ctx, err)
	}
	_, hasFormat := found["format"]
	_, hasVersion := found["version"]
	_, hasState := found["state"]
	if !hasFormat && !hasVersion && !hasState {
		return &revision{token: string(found["deleted"])}, nil
	}
	if string(found["format"]) != "1" || len(found["version"]) == 0 || hasState != withState {
		const problem = "%s is not a record of format 1, the only one that this stateup knows (its format is %.40q)"
		return nil, r.server.describe(ctx, fmt.Errorf(problem, r.key, found["format"]))
	}
	return &revision{token: string(found["version"]), exists: true, state: found["state"]}, nil
}

// fields are those of a hash that were asked for and exist.
type fields map[string][]byte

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
