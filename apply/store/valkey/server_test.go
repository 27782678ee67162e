package valkey_test

import (
	"flag"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stateup/stateup/apply/store"
	"github.com/stateup/stateup/apply/store/storetest"
	"github.com/stateup/stateup/apply/store/valkey"
	"github.com/stateup/stateup/scripts/testkit"
)

func TestMain(m *testing.M) {
	// These tests mostly wait, so many can run at once.
	testkit.Must(0, flag.Set("test.parallel", "12"))
	m.Run()
}

// key is that of the state which open returns.
const key = "stateup:s"

func openStore(t *testing.T, location string) store.Store {
	s := testkit.Must(valkey.Open(location))
	t.Cleanup(s.Close)
	return s
}

// open returns @s, as a process of its own would see it.
func open(t *testing.T, location string) store.State {
	return openStore(t, location).State(storetest.Name("@s"))
}

// start returns a server, for a test that runs beside others.
func start(t *testing.T, settings ...string) *testkit.Server {
	t.Parallel()
	return testkit.StartServer(t, settings...)
}

// fails checks that an update has that outcome, and an error with the fragments.
func fails(t *testing.T, state store.State, timeout time.Duration, change store.Change, want store.Outcome, fragments ...string) {
	t.Helper()
	outcome, err := state.Update(t.Context(), timeout, change)
	if outcome != want {
		t.Errorf("the outcome is %v, want %v", outcome, want)
	}
	mustSay(t, err, fragments...)
}

func mustSay(t *testing.T, err error, fragments ...string) {
	t.Helper()
	for _, fragment := range fragments {
		if err == nil || !strings.Contains(err.Error(), fragment) {
			t.Errorf("the error is %v, want one with %q", err, fragment)
		}
	}
}

func mustDelete(t *testing.T, state store.State) {
	t.Helper()
	if outcome, err := state.Delete(t.Context(), time.Minute); outcome != store.Written || err != nil {
		t.Errorf("the deletion's outcome is %v, and the error %v", outcome, err)
	}
}

// figure returns one number from the server's INFO.
func figure(server *testkit.Server, name string) int {
	_, rest, _ := strings.Cut(server.DoAll("INFO")[0], "\n"+name+":")
	return testkit.Must(strconv.Atoi(strings.Fields(rest)[0]))
}

// logSize is the length of the server's append-only file.
func logSize(server *testkit.Server) int { return figure(server, "aof_current_size") }

// The rules that the manual of version 0.1.0 gave.
const rulesOfVersion010 = "~stateup:* +hmget +hget +hset +hdel +eval +time +scan +cluster +ping"

// documentedRules returns the ACL as the manual prints it.
func documentedRules() string {
	manual := testkit.Must(os.ReadFile("../../../docs/stores.md"))
	return string(regexp.MustCompile(`(?m)^ACL SETUSER \S+ on \S+ (.*)$`).FindSubmatch(manual)[1])
}

// asUser gives the servers a user with those rules, and returns its URL for the first.
func asUser(t *testing.T, rules string, servers ...*testkit.Server) string {
	for _, server := range servers {
		command := append([]string{"ACL", "SETUSER", "u", "reset", "on", ">s3cret"}, strings.Fields(rules)...)
		if reply := server.Do(command...); reply != "+OK" {
			t.Fatal(reply)
		}
	}
	return "redis://u:s3cret@" + servers[0].Address()
}

func TestConformance(t *testing.T) {
	t.Parallel()
	for kind, locate := range map[string]func(*testing.T) string{
		"server": func(t *testing.T) string { return testkit.StartServer(t).URL() },
		"socket": func(t *testing.T) string {
			socket := testkit.NewDir(t).File("s")
			testkit.StartServer(t, "--unixsocket", socket)
			return "unix://" + socket + "?db=3"
		},
		"documented user": func(t *testing.T) string { return asUser(t, documentedRules(), testkit.StartServer(t)) + "/2" },
		"user of 0.1.0":   func(t *testing.T) string { return asUser(t, rulesOfVersion010, testkit.StartServer(t)) },
		"documented user on a cluster": func(t *testing.T) string {
			return asUser(t, documentedRules(), testkit.StartCluster(t)...)
		},
	} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			s := openStore(t, locate(t))
			storetest.Run(t, s)
			storetest.RunRecord(t, s)
		})
	}
}

func TestUserWhoMayOnlyRead(t *testing.T) {
	server := start(t)
	storetest.MustWrite(t, open(t, server.URL()), storetest.SetTo("1"))
	reader := open(t, asUser(t, "~stateup:* +@read +@connection", server))
	storetest.MustHold(t, reader, "1")
	if outcome, err := reader.Update(t.Context(), time.Minute, storetest.SetTo("1")); outcome != store.NotWritten || err != nil {
		t.Errorf("with nothing to write, the outcome is %v, and the error %v", outcome, err)
	}
	fails(t, reader, time.Minute, storetest.Increment, store.NotWritten, "NOPERM")

	// Here the script starts, and is stopped at its write.
	fails(t, open(t, asUser(t, documentedRules()+" -hset", server)), time.Minute, storetest.Increment, store.NotWritten, server.Address())
	storetest.MustHold(t, open(t, server.URL()), "1")
}

func TestIdentity(t *testing.T) {
	socket := testkit.NewDir(t).File("s")
	server, other := start(t, "--unixsocket", socket), testkit.StartServer(t)
	testkit.Check(t, os.Symlink(socket, socket+".link"))
	identity := func(location string) string { return open(t, location).Identity() }

	want := identity(server.URL())
	for _, location := range []string{strings.Replace(server.URL(), "127.0.0.1", "localhost", 1), server.URL() + "/0", asUser(t, documentedRules(), server)} {
		if got := identity(location); got != want {
			t.Errorf("by %s it is %s, want %s", location, got, want)
		}
	}
	if identity("unix://"+socket) != identity("unix://"+socket+".link") {
		t.Error("a link to the socket gives another identity")
	}
	if identity(server.URL()+"/1") == want || identity(other.URL()) == want {
		t.Error("another database or server gives the same identity")
	}
}
