//go:build unix

package main

import (
	"io"
	"net"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// server is a Valkey or Redis server on a socket, which syncs every commit.
type server struct {
	program, socket string
	process         *exec.Cmd
}

// startServer starts one in the current folder, if either is installed.
func startServer() (s server, found bool) {
	for _, program := range []string{"valkey-server", "redis-server"} {
		if !installed(program) {
			continue
		}
		s = server{program: program, socket: must(filepath.Abs("server.sock"))}
		s.process = exec.Command(program, "--port", "0", "--unixsocket", s.socket, "--save", "", "--appendonly", "yes", "--appendfsync", "always")
		check(s.process.Start())
		run("stateup", "apply", "@ready", "{}", "--store", s.url()) // a write waits for the server
		return s, true
	}
	return server{}, false
}

func (s server) url() string { return "unix://" + s.socket }

func (s server) stop() {
	check(s.process.Process.Kill())
	_ = s.process.Wait() // it reports the kill
}

// usage is what some work took.
type usage struct {
	took                 time.Duration
	uploaded, downloaded int64 // bytes, by the server's own count
}

func (s server) measure(work func()) usage {
	before := s.traffic()
	// Each reading counts its own request, and the reply to the one before.
	idle := s.traffic()
	started := time.Now()
	work()
	took := time.Since(started)
	after := s.traffic()
	return usage{
		took:       took,
		uploaded:   after.uploaded - idle.uploaded - (idle.uploaded - before.uploaded),
		downloaded: after.downloaded - idle.downloaded - (idle.downloaded - before.downloaded),
	}
}

// traffic returns the bytes since the server started.
func (s server) traffic() usage {
	connection := must(net.Dial("unix", s.socket))
	defer connection.Close()
	must(io.WriteString(connection, "INFO stats\r\nQUIT\r\n"))
	info := string(must(io.ReadAll(connection)))
	figure := func(name string) int64 {
		_, rest, _ := strings.Cut(info, "\n"+name+":")
		digits, _, _ := strings.Cut(rest, "\r")
		return must(strconv.ParseInt(digits, 10, 64))
	}
	return usage{uploaded: figure("total_net_input_bytes"), downloaded: figure("total_net_output_bytes")}
}
