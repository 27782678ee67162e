// Package valkey keeps states on a Valkey or Redis server, or a cluster of them.
// A commit is one script on one key, and sending it again never applies it twice.
package valkey

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/valkey-io/valkey-go"

	"github.com/stateup/stateup/apply/store"
)

// keyPrefix and a name, less its @, are the key of a state's record.
const keyPrefix = "stateup:"

// server is a Valkey or Redis server, or a cluster of them.
type server struct {
	options valkey.ClientOption

	mutex  sync.Mutex
	client valkey.Client // nil until needed, and after its connection failed
}

// Open returns the store at a redis://, rediss:// or unix:// URL. It connects
// only when the store is used.
func Open(location string) (store.Store, error) {
	options, err := valkey.ParseURL(location)
	if err != nil || hasStrayPassword(location) {
		// The parser's own message would quote the URL.
		return nil, errors.New("the store's URL is not valid; write redis://[user:password@]host[:port][/db], the same with rediss://, " +
			"or unix://[user:password@]/path, with special characters in the password percent-encoded")
	}
	// Resending is decided here, where it is known to be safe. The rest keeps a
	// short-lived client small.
	options.DisableRetry, options.DisableCache, options.ClientSetInfo = true, true, valkey.DisableClientSetInfo
	options.PipelineMultiplex, options.RingScaleEachConn = -1, 6
	options.ReadBufferEachConn, options.WriteBufferEachConn = 32<<10, 32<<10
	options.ClusterOption.MaxMovedRedirections = 16
	return &server{options: options}, nil
}

// hasStrayPassword reports whether a # or ? in a password made part of it pass for the host.
func hasStrayPassword(location string) bool {
	parsed, err := url.Parse(location)
	return err != nil || parsed.Opaque != "" || strings.Contains(parsed.RawQuery+parsed.Fragment, "@")
}

func (s *server) State(name store.Name) store.State { return record{s, keyPrefix + name.Text()} }

func (s *server) Close() { s.disconnect(s.client) }

func (s *server) connect() (valkey.Client, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.client == nil {
		client, err := valkey.NewClient(s.options)
		if err != nil {
			return nil, err
		}
		s.client = client
	}
	return s.client, nil
}

// disconnect drops a client, so that the next one learns a cluster's layout anew.
func (s *server) disconnect(client valkey.Client) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if client != nil && client == s.client {
		s.client = nil
		go client.Close() // it can wait long on a dead connection
	}
}

// query runs a request that changes nothing, and so can simply be tried again.
func (s *server) query(ctx context.Context, request func(valkey.Client) error) error {
	const attempts = 6
	for attempt := 1; ; attempt++ {
		client, err := s.connect()
		if err == nil {
			if err = request(client); err == nil {
				return nil
			}
		}
		if attempt == attempts || !isPassing(err) || !backOff(ctx, attempt, 10*time.Millisecond) {
			return s.describe(err)
		}
		s.disconnect(client)
	}
}

// isPassing reports whether trying again soon could help.
func isPassing(err error) bool {
	if reply, ok := valkey.IsValkeyErr(err); ok {
		return reply.IsLoading() || reply.IsClusterDown() || reply.IsTryAgain()
	}
	timeout, ok := errors.AsType[interface {
		error
		Timeout() bool
	}](err)
	return !ok || !timeout.Timeout()
}

// backOff waits a random time that grows with the attempt, unless ctx ends first.
func backOff(ctx context.Context, attempt int, unit time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(rand.N(min(unit<<min(attempt, 6), time.Second) + 1)):
		return true
	}
}

// describe names the server, and keeps the password out even if the server echoes it.
func (s *server) describe(err error) error {
	text, _, _ := strings.Cut(err.Error(), ", with args beginning with")
	if len(s.options.Password) >= 4 { // a shorter one would be part of any message
		text = strings.ReplaceAll(text, s.options.Password, "***")
	}
	switch {
	case strings.Contains(text, "WRONGPASS") || strings.Contains(text, "NOAUTH"):
		text = "authentication failed; check the user and password in the store's URL: " + text
	case errors.Is(err, context.DeadlineExceeded):
		text = "no answer in time; is the server busy, or the URL wrong about TLS?"
	}
	return fmt.Errorf("the store at %s: %s", s.options.InitAddress[0], text)
}

func (s *server) List(ctx context.Context, prefix string) ([]store.Name, error) {
	var names []store.Name
	err := s.query(ctx, func(client valkey.Client) error {
		for _, node := range client.Nodes() { // replicas repeat names, which sorting drops
			for cursor, more := uint64(0), true; more; more = cursor != 0 {
				page, err := node.Do(ctx, node.B().Scan().Cursor(cursor).Match(keyPrefix+"*").Count(1000).Build()).AsScanEntry()
				if err != nil {
					return err
				}
				for _, key := range page.Elements {
					if name, err := store.ParseName("@" + strings.TrimPrefix(key, keyPrefix)); err == nil && strings.HasPrefix(name.Text(), prefix) {
						names = append(names, name)
					}
				}
				cursor = page.Cursor
			}
		}
		return nil
	})
	return store.SortNames(names), err
}
