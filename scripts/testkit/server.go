package testkit

import (
	"bufio"
	"fmt"
	"math/rand/v2"
	"net"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"
)

// Server is a real Valkey or Redis server on loopback.
type Server struct {
	Port    int
	host    string
	dir     *Dir
	argv    []string
	process *Process
}

// portsGiven holds the ports that FreePort has returned.
var portsGiven sync.Map

// FreePort returns a loopback port that nothing listens on. It is below those that
// the system hands out, so no connection takes it while its server starts or restarts.
func FreePort() int {
	for {
		port := 10_000 + rand.IntN(22_000)
		if _, given := portsGiven.LoadOrStore(port, true); given {
			continue
		}
		if listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", port)); err == nil {
			_ = listener.Close()
			return port
		}
	}
}

// StartServer starts a server, with further settings, for the rest of the test.
func StartServer(t testing.TB, settings ...string) *Server {
	program, err := exec.LookPath("valkey-server")
	if err != nil {
		if program, err = exec.LookPath("redis-server"); err != nil {
			Skip(t, "needs valkey-server or redis-server on PATH")
		}
	}
	s := &Server{Port: FreePort(), host: "127.0.0.1", dir: NewDir(t)}
	if i := slices.Index(settings, "--bind"); i >= 0 {
		s.host = settings[i+1]
	}
	s.argv = append([]string{program, "--bind", s.host, "--port", fmt.Sprint(s.Port), "--save", ""}, settings...)
	t.Cleanup(s.Kill)
	s.Start()
	return s
}

// Start starts the server again after Kill.
func (s *Server) Start() {
	s.process = s.dir.Command(s.argv[0], s.argv[1:]...).Begin()
	Eventually(s.dir.T, "the server answers", func() bool {
		reply := s.Do("PING")
		return reply != "" && !strings.HasPrefix(reply, "-LOADING")
	})
}

// Kill ends the server without warning.
func (s *Server) Kill() {
	if s.process != nil {
		_ = s.process.Process.Kill() // the test's context may have done it
		s.process.Finish()
		s.process = nil
	}
}

// Address returns the host and port.
func (s *Server) Address() string { return fmt.Sprint(s.host, ":", s.Port) }

// URL returns the store's URL.
func (s *Server) URL() string { return "redis://" + s.Address() }

// Do sends a command, and returns the first line of the reply's value, or "" if there is none.
func (s *Server) Do(command ...string) string {
	connection, err := net.Dial("tcp", s.Address())
	if err != nil {
		return ""
	}
	defer connection.Close()
	fmt.Fprintf(connection, "*%d\r\n", len(command))
	for _, word := range command {
		fmt.Fprintf(connection, "$%d\r\n%s\r\n", len(word), word)
	}
	reply := bufio.NewScanner(connection)
	if reply.Scan() && strings.HasPrefix(reply.Text(), "$") && reply.Text() != "$-1" {
		reply.Scan()
	}
	return reply.Text()
}

// StartCluster starts three servers that share the slots.
func StartCluster(t testing.TB) []*Server {
	return StartClusterWith(t, func(int) []string { return nil })
}

// StartClusterWith is StartCluster with further settings for each node.
func StartClusterWith(t testing.TB, settings func(node int) []string) []*Server {
	const size, slots = 3, 16384
	var nodes []*Server
	for i := range size {
		bus := fmt.Sprint(FreePort())
		node := StartServer(t, append(settings(i), "--cluster-enabled", "yes", "--cluster-port", bus)...)
		node.Do("CLUSTER", "ADDSLOTSRANGE", fmt.Sprint(i*slots/size), fmt.Sprint((i+1)*slots/size-1))
		for _, earlier := range nodes {
			earlier.Do("CLUSTER", "MEET", node.host, fmt.Sprint(node.Port), bus)
		}
		nodes = append(nodes, node)
	}
	for _, node := range nodes {
		Eventually(t, "the cluster is up", func() bool { return node.Do("CLUSTER", "INFO") == "cluster_state:ok" })
	}
	return nodes
}

// OnBothStores runs a test on a directory and on a server, with STATEUP_STORE set.
func OnBothStores(t *testing.T, test func(t *testing.T, d *Dir)) {
	for name, location := range map[string]func(d *Dir) string{
		"directory": func(d *Dir) string { return d.File("store") },
		"server":    func(d *Dir) string { return StartServer(d.T).URL() },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			d := NewDir(t)
			d.Env = []string{"STATEUP_STORE=" + location(d)}
			test(t, d)
		})
	}
}
