//go:build linux

package system

import (
	"bytes"
	"fmt"
	"io"
	"net"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stateup/stateup/scripts/testkit"
)

// proxy passes traffic to the server. When the reply to a commit comes back, it
// asks drop whether to cut the connection in its place.
func proxy(t *testing.T, server *testkit.Server, drop func() bool) (url string) {
	listener := testkit.Must(net.Listen("tcp", "127.0.0.1:0"))
	t.Cleanup(func() { _ = listener.Close() })
	serve := func(client net.Conn) {
		defer client.Close()
		upstream, err := net.Dial("tcp", server.Address())
		if err != nil {
			return
		}
		defer upstream.Close()
		var committing atomic.Bool
		go func() {
			defer upstream.Close()
			_, _ = io.Copy(writerFunc(func(request []byte) (int, error) {
				committing.CompareAndSwap(false, bytes.Contains(request, []byte("EVAL")))
				return upstream.Write(request)
			}), client)
		}()
		_, _ = io.Copy(writerFunc(func(reply []byte) (int, error) {
			if committing.Swap(false) && drop() {
				return 0, io.ErrClosedPipe
			}
			return client.Write(reply)
		}), upstream)
	}
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			go serve(client)
		}
	}()
	return "redis://" + listener.Addr().String()
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }

func TestLostRepliesApplyNothingTwice(t *testing.T) {
	d, server := start(t), testkit.StartServer(t)
	var replies, dropped atomic.Int64
	lossy := proxy(t, server, func() bool {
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
			d.Stateup("apply", "@s", add, "--store", lossy).Exits(0)
		}
	})
	d.Stateup("apply", "@s", "{}", "--print", "n", "--print", "others", "--store", server.URL()).Prints(fmt.Sprint("40\n", dropped.Load()))
	if dropped.Load() < 40 {
		t.Errorf("only %d replies were dropped", dropped.Load())
	}
}

func TestCommitThatIsNeverAnswered(t *testing.T) {
	for name, drop := range map[string]func(*testing.T) bool{
		"cut":    func(*testing.T) bool { return true },
		"silent": func(t *testing.T) bool { <-t.Context().Done(); return true },
	} {
		t.Run(name, func(t *testing.T) {
			d, server := start(t), testkit.StartServer(t)
			deaf := proxy(t, server, func() bool { return drop(t) })
			d.Stateup("apply", "@s", add, "--store", deaf, "--lock-timeout", "1s").Exits(5, "outcome is unknown")
			d.Stateup("get", "@s", "n", "--store", server.URL()).Prints("1")
		})
	}
}

func TestServerDownAndRestarted(t *testing.T) {
	d, server := start(t), testkit.StartServer(t, "--appendonly", "yes", "--appendfsync", "always")
	d.Env = []string{"STATEUP_STORE=" + server.URL()}
	follower, input, output := converse(d, "apply", "@s", "--follow", "--print", "n")
	testkit.Must(io.WriteString(input, add))
	expectLine(t, output, "1")

	server.Kill()
	d.Stateup("apply", "@s", add).Exits(1, server.Address(), "connection refused")
	d.Stateup("ls").Exits(1, "connection refused")
	server.Start()
	testkit.Must(io.WriteString(input, add))
	expectLine(t, output, "2")
	testkit.Check(t, input.Close())
	follower.Finish().Exits(0)

	// A restart between a commit and its reply.
	var restarted atomic.Bool
	d.Stateup("int.add", "@s", "n", "1", "--store", proxy(t, server, func() bool {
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
