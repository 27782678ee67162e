package valkey_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stateup/stateup/apply/store/storetest"
	"github.com/stateup/stateup/scripts/testkit"
)

func TestListingIsWholeOrFails(t *testing.T) {
	t.Parallel()
	nodes := testkit.StartCluster(t)
	whole := openStore(t, nodes[0].URL())
	for i := range 12 {
		storetest.MustWrite(t, whole.State(storetest.Name(fmt.Sprint("@s", i))), storetest.Increment)
	}
	mustFail := func(location string, fragments ...string) {
		t.Helper()
		names, err := openStore(t, location).List(t.Context(), "")
		if len(names) > 0 {
			t.Errorf("it lists %v", names)
		}
		mustSay(t, err, fragments...)
	}
	mustFail(asUser(t, documentedRules()+" -cluster", nodes...), "+cluster|shards")

	nodes[2].Kill()
	mustFail(nodes[0].URL(), nodes[2].Address(), "connection refused")

	// Once the others know that it is down, the client library no longer mentions it.
	for _, node := range nodes[:2] {
		node.Do("CONFIG", "SET", "cluster-node-timeout", "100", "cluster-require-full-coverage", "no")
	}
	testkit.Eventually(t, "the node is known to be down", func() bool {
		return strings.Contains(nodes[0].DoAll("CLUSTER", "NODES")[0], "master,fail ")
	})
	mustFail(nodes[0].URL(), "a primary of the cluster is down")
}

func TestSlotMigration(t *testing.T) {
	t.Parallel()
	nodes := testkit.StartCluster(t)
	location := asUser(t, documentedRules(), nodes...)
	state := open(t, location)
	storetest.MustWrite(t, state, storetest.Increment)

	owner := slices.IndexFunc(nodes, func(node *testkit.Server) bool { return node.Do("DBSIZE") == ":1" })
	from, to := nodes[owner], nodes[(owner+1)%len(nodes)]
	slot := strings.TrimPrefix(from.Do("CLUSTER", "KEYSLOT", key), ":")
	for i, step := range []func() string{
		func() string { return to.Do("CLUSTER", "SETSLOT", slot, "IMPORTING", from.Do("CLUSTER", "MYID")) },
		func() string { return from.Do("CLUSTER", "SETSLOT", slot, "MIGRATING", to.Do("CLUSTER", "MYID")) },
		func() string { return from.Do("MIGRATE", "127.0.0.1", fmt.Sprint(to.Port), key, "0", "60000") },
		func() string { return to.Do("CLUSTER", "SETSLOT", slot, "NODE", to.Do("CLUSTER", "MYID")) },
		func() string { return from.Do("CLUSTER", "SETSLOT", slot, "NODE", to.Do("CLUSTER", "MYID")) },
	} {
		if reply := step(); reply != "+OK" {
			t.Fatalf("step %d: %s", i, reply)
		}
		storetest.MustWrite(t, state, storetest.Increment)
		storetest.MustWrite(t, open(t, location), storetest.Increment)
		storetest.MustHold(t, open(t, location), fmt.Sprint(2*i+3))
		if names, err := openStore(t, location).List(t.Context(), ""); fmt.Sprint(names) != "[@s]" {
			t.Errorf("after step %d it lists %v, %v", i, names, err)
		}
	}

	for _, node := range nodes {
		if got := open(t, node.URL()).Identity(); got != state.Identity() {
			t.Errorf("through %s the identity is %s, want %s", node.Address(), got, state.Identity())
		}
	}
	if reply := nodes[0].Do("ACL", "DRYRUN", "u", "CLUSTER", "RESET"); !strings.Contains(reply, "no permissions") {
		t.Errorf("asked whether the user may reset the cluster, the server says %s", reply)
	}
}
