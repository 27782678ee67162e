// Package valkey keeps states on a Valkey or Redis server, or a cluster of them.
// Updates run in the client: it waits its turn, reads the state, and uploads what
// changed, which a script applies if the state's version is still the same.
//
// What must remain true:
//   - Only that compare-and-set decides. The lease orders writers, and may be lost.
//   - A write is sent again only under its own token, and is called not written
//     only if no copy of it can ever run.
//   - Every command names one key, so that it also works while a slot migrates.
//   - The field state is always the whole state, and only hash commands touch the
//     record: clients of version 0.1.0, and users with its ACL, share it.
//   - No message shows the password.
package valkey

import (
	"context"
	"fmt"
	"maps"
	"net"
	"path/filepath"
	"slices"
	"time"

	"github.com/valkey-io/valkey-go"

	"github.com/stateup/stateup/apply/store"
)

// keyPrefix and a name, less its @, are the key of a state's record.
const keyPrefix = "stateup:"

// server is a Valkey or Redis server, or a cluster of them.
type server struct {
	at     endpoint
	script *script
	data   connection
	// renewals is apart from data, so that a lease outlasts a long transfer.
	renewals connection
}

// wrongAddressTimeout is how long a read waits for a server that may not be there at all.
const wrongAddressTimeout = 3 * time.Second

// Open returns the store at a redis://, rediss:// or unix:// URL. It connects only
// when the store is used. While the server is busy or restarting, a write waits for
// its own timeout, and a read for a minute, or for three seconds if the server has
// never answered.
func Open(location string) (store.Store, error) {
	return open(location, readTimeouts{usual: time.Minute, firstContact: wrongAddressTimeout})
}

// OpenWithReadTimeout is like [Open], but every read waits for timeout.
func OpenWithReadTimeout(location string, timeout time.Duration) (store.Store, error) {
	return open(location, readTimeouts{usual: timeout, firstContact: timeout})
}

func open(location string, timeouts readTimeouts) (store.Store, error) {
	at, err := parseURL(location)
	if err != nil {
		return nil, err
	}
	return &server{at: at, script: newScript(), data: connection{at: at, timeouts: timeouts}, renewals: connection{at: at}}, nil
}

func (s *server) State(name store.Name) store.State {
	return &record{server: s, key: keyPrefix + name.Text()}
}

func (s *server) Close() {
	s.data.close()
	s.renewals.close()
}

// describe words an error of the server's, unless the call has been called off.
func (s *server) describe(ctx context.Context, err error) error {
	if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return s.at.describe(err)
}

// identity names the database by where the URL leads, not by how it is spelt: by
// the address that was reached or, for a cluster, by the first of its nodes.
func (s *server) identity() string {
	address := s.at.address
	// Without an answer, the URL's own address must do.
	_ = s.data.try(context.Background(), usualSilence, func(client valkey.Client) error {
		nodes := slices.Collect(maps.Keys(client.Nodes()))
		if client.Mode() == valkey.ClientModeCluster && len(nodes) > 0 {
			address = slices.Min(nodes)
		} else if peer, ok := s.data.link().peer.Load().(*net.TCPAddr); ok {
			address = canonicalAddress(*peer)
		}
		return nil
	})
	if s.at.network == "unix" {
		if resolved, err := filepath.EvalSymlinks(address); err == nil {
			address = resolved
		}
	}
	return fmt.Sprintf("redis://%s/%d", address, s.at.database)
}

// canonicalAddress gives localhost one address, whichever of its two was reached.
func canonicalAddress(peer net.TCPAddr) string {
	if peer.IP.Equal(net.IPv6loopback) {
		peer.IP = net.IPv4(127, 0, 0, 1)
	}
	return peer.String()
}
