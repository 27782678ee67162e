package testkit

import (
	"bufio"
	"bytes"
	"io"
	"net"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

// Proxy stands between clients and a [Server], to count their traffic and to inject faults.
// Set its fields before Start.
type Proxy struct {
	// Intercept, if set, is asked what to do with each command.
	Intercept func(command Command) Fault
	// BytesPerSecond, if set, slows each direction of each connection.
	BytesPerSecond int

	// Uploaded and Downloaded count the bytes that clients have sent and been sent.
	Uploaded, Downloaded atomic.Int64
}

// Command is the words of one request to a server.
type Command []string

// Operation is the name of the operation that the command asks stateup's script for, if any.
func (c Command) Operation() string {
	if len(c) > 4 && strings.HasPrefix(c[0], "EVAL") {
		return c[4]
	}
	return ""
}

// Fault is what goes wrong with one command. In the zero Fault, nothing does.
type Fault struct {
	// Withhold keeps the command from the server, and cuts the connection.
	Withhold bool
	// Reply, if set, runs once the server has answered. The client gets what it returns
	// in place of that answer or, if that is empty, has its connection cut.
	Reply func(answer string) string
}

// Start listens on loopback for the rest of the test, and returns the store's URL.
func (p *Proxy) Start(t testing.TB, server *Server) (url string) {
	listener := Must(net.Listen("tcp", "127.0.0.1:0"))
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go p.serve(client, server.Address())
		}
	}()
	return "redis://" + listener.Addr().String()
}

// serve relays one command and its reply at a time.
func (p *Proxy) serve(client net.Conn, address string) {
	defer client.Close()
	upstream, err := net.Dial("tcp", address)
	if err != nil {
		return
	}
	defer upstream.Close()
	requests, replies := bufio.NewReader(p.slowed(client)), bufio.NewReader(upstream)
	for {
		var request, reply bytes.Buffer
		command, err := readMessage(requests, &request)
		if err != nil {
			return
		}
		p.Uploaded.Add(int64(request.Len()))
		var fault Fault
		if p.Intercept != nil {
			fault = p.Intercept(command)
		}
		if fault.Withhold {
			return
		}
		if _, err := request.WriteTo(upstream); err != nil {
			return
		}
		if _, err := readMessage(replies, &reply); err != nil {
			return
		}
		if fault.Reply != nil {
			reply = *bytes.NewBufferString(fault.Reply(reply.String()))
		}
		p.Downloaded.Add(int64(reply.Len()))
		if size, err := io.Copy(client, p.slowed(&reply)); size == 0 || err != nil {
			return
		}
	}
}

func (p *Proxy) slowed(source io.Reader) io.Reader {
	if p.BytesPerSecond == 0 {
		return source
	}
	return slowReader{source, p.BytesPerSecond}
}

type slowReader struct {
	source         io.Reader
	bytesPerSecond int
}

func (r slowReader) Read(data []byte) (int, error) {
	size, err := r.source.Read(data[:min(len(data), r.bytesPerSecond/20)])
	time.Sleep(time.Duration(size) * time.Second / time.Duration(r.bytesPerSecond))
	return size, err
}

// readMessage copies one message of the server's protocol to raw, and returns the scalars in it.
func readMessage(source *bufio.Reader, raw *bytes.Buffer) ([]string, error) {
	line, err := source.ReadString('\n')
	if err != nil {
		return nil, err
	}
	raw.WriteString(line)
	count, _ := strconv.Atoi(strings.TrimSpace(line[1:]))
	switch kind := line[0]; {
	case (kind == '$' || kind == '=') && count >= 0:
		start := raw.Len()
		if _, err := io.CopyN(raw, source, int64(count)+2); err != nil {
			return nil, err
		}
		return []string{string(raw.Bytes()[start : start+count])}, nil
	case kind == '*' || kind == '~' || kind == '%':
		if kind == '%' { // a map
			count *= 2
		}
		var scalars []string
		for range count {
			inner, err := readMessage(source, raw)
			if err != nil {
				return nil, err
			}
			scalars = append(scalars, inner...)
		}
		return scalars, nil
	}
	return []string{strings.TrimSpace(line)}, nil
}

// DoAll sends a command, and returns every scalar of the reply. Any but a string keeps its mark, as in :1.
func (s *Server) DoAll(command ...string) []string {
	connection := Must(net.Dial("tcp", s.Address()))
	defer connection.Close()
	request := "*" + strconv.Itoa(len(command)) + "\r\n"
	for _, word := range command {
		request += "$" + strconv.Itoa(len(word)) + "\r\n" + word + "\r\n"
	}
	Must(io.WriteString(connection, request))
	return Must(readMessage(bufio.NewReader(connection), new(bytes.Buffer)))
}
