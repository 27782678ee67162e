//go:build linux

package system

import (
	"fmt"
	"io"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stateup/stateup/scripts/testkit"
)

// lossy returns the URL of a proxy. When the reply to a commit comes back, it asks
// drop whether to cut the connection in its place.
func lossy(t *testing.T, server *testkit.Server, drop func() bool) (url string) {
	proxy := testkit.Proxy{Intercept: func(command testkit.Command) testkit.Fault {
		if command.Operation() != "commit" {
			return testkit.Fault{}
		}
		return testkit.Fault{Reply: func(answer string) string {
			if drop() {
				return ""
			}
			return answer
		}}
	}}
	return proxy.Start(t, server)
}

func TestLostRepliesApplyNothingTwice(t *testing.T) {
	d, server := start(t), testkit.StartServer(t)
	var replies, dropped atomic.Int64
	location := lossy(t, server, func() bool {
		if replies.Add(1)%3 == 0 {
			return false
		}
		// Another writer commits before the resend.
		d.Stateup("int.add", "@s", "others", "1", "--store", server.URL()).Exits(0)
		dropped.Add(1)
		return true
	})
	testkit.Parallel(4, func(int) {
		for range 10 {
			d.Stateup("apply", "@s", add, "--store", location).Exits(0)
		}
	})
	d.Stateup("apply", "@s", "{}", "--print", "n", "--print", "others", "--store", server.URL()).Prints(fmt.Sprint("40\n", dropped.Load()))
	if dropped.Load() < 40 {
		t.Errorf("only %d replies were dropped", dropped.Load())
	}
}

func TestCommitThatIsNeverAnswered(t *testing.T) {
	d, server := start(t), testkit.StartServer(t, "--appendonly", "yes", "--appendfsync", "always")
	location := lossy(t, server, func() bool {
		server.Kill()
		return true
	})
	d.Stateup("apply", "@s", add, "--store", location, "--lock-timeout", "1s").Exits(5, "outcome is unknown")
	server.Start()
	d.Stateup("get", "@s", "n", "--store", server.URL()).Prints("1")
}

func TestServerDownAndRestarted(t *testing.T) {
	d, server := start(t), testkit.StartServer(t, "--appendonly", "yes", "--appendfsync", "always")
	d.Env = []string{"STATEUP_STORE=" + server.URL()}
	follower, input, output := converse(d, "apply", "@s", "--follow", "--print", "n")
	testkit.Must(io.WriteString(input, add))
	expectLine(t, output, "1")
	watcher, _, watched := converse(d, "get", "@s", "n", "--watch")
	expectLine(t, watched, "1")

	server.Kill()
	testkit.Must(io.WriteString(input, add))
	d.Stateup("apply", "@s", add, "--lock-timeout", "1s").Exits(1, server.Address(), "connection refused")
	patient := d.Command("stateup", "ls", "--lock-timeout", "1h").Begin()
	d.Stateup("ls").Exits(1, "connection refused")
	d.Stateup("get", "@s", "--lock-timeout", "500ms").Exits(1, "connection refused")
	server.Start()
	patient.Finish().Prints("@s")
	expectLine(t, output, "2")
	expectLine(t, watched, "2")
	testkit.Check(t, input.Close())
	follower.Finish().Exits(0)
	testkit.Check(t, watcher.Process.Kill())
	watcher.Finish()

	// A restart between a commit and its reply.
	var restarted atomic.Bool
	d.Stateup("int.add", "@s", "n", "1", "--store", lossy(t, server, func() bool {
		if restarted.Swap(true) {
			return false
		}
		server.Kill()
		server.Start()
		return true
	})).Prints("3")
	d.Stateup("get", "@s", "n").Prints("3")
}

func TestPasswordsAndUsers(t *testing.T) {
	d, server := start(t), testkit.StartServer(t, "--requirepass", "s3cret/@",
		"--user", "writer", "on", ">s3cret-w", "~stateup:*", "+hmget", "+hget", "+hset", "+hdel", "+eval", "+time", "+scan", "+cluster", "+ping",
		"--user", "reader", "on", ">s3cret-r", "~stateup:*", "+@read", "+@connection")
	run := func(userinfo string, args ...string) testkit.Result {
		result := d.Stateup(append(args, "--store", "redis://"+userinfo+server.Address())...)
		if strings.Contains(result.Stderr, "s3cret") {
			t.Errorf("a password was shown: %s", result.Stderr)
		}
		return result
	}
	run(":s3cret%2F%40@", "int.add", "@s", "n", "1").Prints("1")
	run("writer:s3cret-w@", "int.add", "@s", "n", "1").Prints("2")
	run("s3cret%2F%40@", "get", "@s", "n").Prints("2")
	run("writer:s3cret-w@", "ls").Prints("@s")
	run("reader:s3cret-r@", "int.add", "@s", "n", "1").Exits(1, "NOPERM")
	run("reader:s3cret-r@", "get", "@s", "n").Prints("2")
	run(":s3cret-wrong@", "get", "@s").Exits(1, "authentication failed")
	run("", "apply", "@s", add).Exits(1, "authentication failed")
}

func TestTLS(t *testing.T) {
	testkit.NeedPrograms(t, "openssl")
	d, port := start(t), fmt.Sprint(testkit.FreePort())
	d.Shell(`openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out cert.pem \
		-subj /CN=test -addext subjectAltName=IP:127.0.0.1`).Exits(0)
	testkit.StartServer(t, "--tls-port", port, "--tls-cert-file", d.File("cert.pem"), "--tls-key-file", d.File("key.pem"), "--tls-auth-clients", "no")
	d.Env = []string{"STATEUP_STORE=rediss://127.0.0.1:" + port}
	d.Stateup("int.add", "@s", "n", "1").Exits(1, "certificate")
	d.Env = append(d.Env, "SSL_CERT_FILE="+d.File("cert.pem"))
	d.Stateup("int.add", "@s", "n", "1").Prints("1")
}

func TestClusterOverTLS(t *testing.T) {
	testkit.NeedPrograms(t, "openssl")
	t.Parallel()
	for name, certified := range map[string]func(node int) string{
		"a certificate each":          func(node int) string { return fmt.Sprint("IP:127.0.0.", node+1) },
		"one certificate for the URL": func(int) string { return "IP:127.0.0.1" },
		"the wrong certificates":      func(node int) string { return fmt.Sprint("IP:127.0.0.", 2*node+1) },
	} {
		t.Run(name, func(t *testing.T) {
			d := start(t)
			ports := []string{fmt.Sprint(testkit.FreePort()), fmt.Sprint(testkit.FreePort()), fmt.Sprint(testkit.FreePort())}
			for node := range ports {
				d.Shell(fmt.Sprintf(`openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout %[1]d.key -out %[1]d.pem \
					-subj /CN=node%[1]d -addext subjectAltName=%[2]s && cat %[1]d.pem >>all.pem`, node, certified(node))).Exits(0)
			}
			testkit.StartClusterWith(t, func(node int) []string {
				return []string{
					"--bind", fmt.Sprint("127.0.0.", node+1), "--cluster-announce-ip", fmt.Sprint("127.0.0.", node+1),
					"--tls-cluster", "yes", "--tls-port", ports[node], "--tls-auth-clients", "no", "--tls-ca-cert-file", d.File("all.pem"),
					"--tls-cert-file", d.File(fmt.Sprint(node, ".pem")), "--tls-key-file", d.File(fmt.Sprint(node, ".key")),
				}
			})
			d.Env = []string{"STATEUP_STORE=rediss://127.0.0.1:" + ports[0], "SSL_CERT_FILE=" + d.File("all.pem")}
			if name == "the wrong certificates" {
				d.Stateup("ls").Exits(1, "certificate")
				return
			}
			for _, state := range strings.Fields("@a @b @c @d @e @f") {
				d.Stateup("int.add", state, "n", "1").Prints("1")
			}
			d.Stateup("ls").Prints("@a\n@b\n@c\n@d\n@e\n@f")
		})
	}
}

func TestClusterSpreadsTheStates(t *testing.T) {
	d, nodes := start(t), testkit.StartCluster(t)
	var names []string
	for i := range 12 {
		names = append(names, fmt.Sprintf("@t/s%02d", i))
		d.Stateup("int.add", names[i], "n", "1", "--store", nodes[i%3].URL()).Prints("1")
	}
	for _, node := range nodes {
		d.Stateup("ls", "--store", node.URL()).Prints(strings.Join(names, "\n"))
		if node.Do("DBSIZE") == ":0" {
			t.Errorf("%s holds nothing", node.Address())
		}
	}
}
