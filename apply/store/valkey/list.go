package valkey

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"strconv"
	"strings"

	"github.com/valkey-io/valkey-go"

	"github.com/stateup/stateup/apply/store"
)

const (
	clusterSlots   = 16384
	keysPerRequest = 1000
)

// List returns all of the names or an error, never a part of them.
func (s *server) List(ctx context.Context, prefix string) ([]store.Name, error) {
	names, err := s.scanAll(ctx, prefix)
	if err == nil {
		names, err = s.withStates(ctx, store.SortNames(names))
	}
	if err != nil {
		return nil, s.describe(ctx, err)
	}
	return names, nil
}

// scanAll returns the names that have a record, on any node.
func (s *server) scanAll(ctx context.Context, prefix string) ([]store.Name, error) {
	var primaries []string
	err := s.data.retry(ctx, s.data.readTimeout, func(client valkey.Client) (err error) {
		primaries, err = s.primaries(client)
		return err
	})
	if err != nil {
		return nil, err
	}
	if len(primaries) == 0 {
		return scan(ctx, &s.data, prefix)
	}

	var names []store.Name
	// Twice round, since a record may move from a node that is yet to be scanned to one that has been.
	for _, address := range slices.Repeat(primaries, 2) {
		node := connection{at: s.at, node: address, timeouts: s.data.timeouts}
		found, err := scan(ctx, &node, prefix)
		node.close()
		if err != nil {
			return nil, fmt.Errorf("cannot list the states on the node %s: %w", address, err)
		}
		names = append(names, found...)
	}
	return names, nil
}

// primaries returns the addresses of a cluster's primaries, or none for a single server.
// The library's list of nodes will not do: it leaves out those that are down.
func (s *server) primaries(client valkey.Client) ([]string, error) {
	if client.Mode() != valkey.ClientModeCluster {
		// The library takes a cluster for a single server if it may not ask for the layout.
		// Every user may say HELLO, and a proxy that does not know it is no cluster.
		greeting, err := do(client, client.B().Hello().Build()).AsMap()
		if err != nil && !isReply(err) {
			return nil, err
		}
		if textOf(greeting["mode"]) == "cluster" {
			return nil, refusedError{errors.New("listing the states of a cluster needs its layout, so the user needs +cluster|shards +cluster|slots")}
		}
		return nil, nil
	}

	shards, err := do(client, client.B().ClusterShards().Build()).ToArray()
	if err != nil {
		return nil, err
	}
	var primaries []string
	slotsServed := 0
	for _, message := range shards {
		shard, err := message.AsMap()
		if err != nil {
			return nil, err
		}
		if address, found := s.livePrimary(shard["nodes"]); found {
			primaries = append(primaries, address)
			slotsServed += countSlots(shard["slots"])
		}
	}
	// Either sign alone is harmless: Redis 7 reports a failed-over shard as one
	// without a primary, or else as one without slots.
	if len(primaries) < len(shards) && slotsServed < clusterSlots || len(primaries) == 0 {
		return nil, refusedError{errors.New("cannot list the states, as a primary of the cluster is down")}
	}
	return primaries, nil
}

// livePrimary finds a shard's primary among its nodes, as CLUSTER SHARDS describes them.
func (s *server) livePrimary(nodes valkey.ValkeyMessage) (address string, found bool) {
	messages, _ := nodes.ToArray()
	for _, message := range messages {
		node, _ := message.AsMap()
		if textOf(node["role"]) != "master" || textOf(node["health"]) != "online" {
			continue
		}
		host := textOf(node["endpoint"])
		if host == "" { // it is to be reached as the others are
			host = hostOf(s.at.address)
		}
		port := numberOf(node["port"])
		if tlsPort := numberOf(node["tls-port"]); s.at.useTLS && tlsPort != 0 {
			port = tlsPort
		}
		return net.JoinHostPort(host, strconv.Itoa(port)), true
	}
	return "", false
}

// countSlots adds up ranges, which are given as first, last, first, last and so on.
func countSlots(ranges valkey.ValkeyMessage) int {
	bounds, _ := ranges.ToArray()
	count := 0
	for i := 0; i+1 < len(bounds); i += 2 {
		count += numberOf(bounds[i+1]) - numberOf(bounds[i]) + 1
	}
	return count
}

// textOf is empty for anything but a string.
func textOf(message valkey.ValkeyMessage) string {
	text, _ := message.ToString()
	return text
}

// numberOf is 0 for anything but a number.
func numberOf(message valkey.ValkeyMessage) int {
	number, _ := message.AsInt64()
	return int(number)
}

// scan returns the names that have a record on one server.
func scan(ctx context.Context, node *connection, prefix string) ([]store.Name, error) {
	var names []store.Name
	// It starts over after a failure, as a cursor means nothing to a server that has restarted.
	err := node.retry(ctx, node.readTimeout, func(client valkey.Client) error {
		names = nil
		for cursor, more := uint64(0), true; more; more = cursor != 0 {
			page, err := do(client, client.B().Scan().Cursor(cursor).Match(keyPrefix+"*").Count(keysPerRequest).Build()).AsScanEntry()
			if err != nil {
				return err
			}
			for _, key := range page.Elements {
				name, err := store.ParseName("@" + strings.TrimPrefix(key, keyPrefix))
				if err == nil && strings.HasPrefix(name.Text(), prefix) {
					names = append(names, name)
				}
			}
			cursor = page.Cursor
		}
		return nil
	})
	return names, err
}

// withStates drops the names whose record holds only tokens or a queue.
func (s *server) withStates(ctx context.Context, names []store.Name) ([]store.Name, error) {
	var kept []store.Name
	for page := range slices.Chunk(names, keysPerRequest) {
		err := s.data.retry(ctx, s.data.readTimeout, func(client valkey.Client) error {
			found, err := pageWithStates(client, page)
			kept = append(kept, found...)
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return kept, nil
}

func pageWithStates(client valkey.Client, names []store.Name) ([]store.Name, error) {
	commands := make([]valkey.Completed, len(names))
	for i, name := range names {
		commands[i] = client.B().Hmget().Key(keyPrefix + name.Text()).Field("format").Build()
	}
	var kept []store.Name
	for i, result := range client.DoMulti(context.Background(), commands...) {
		format, err := result.ToArray()
		switch {
		case replyStarts(err, "WRONGTYPE "): // another program's key
		case replyStarts(err, "NOPERM "): // the user may see the name, but not whether it has a state
			kept = append(kept, names[i])
		case err != nil:
			return nil, err
		case len(format) == 1 && !format[0].IsNil():
			kept = append(kept, names[i])
		}
	}
	return kept, nil
}
