package valkey

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/valkey-io/valkey-go"
)

// link is one client of the library, with its sockets. Those are ours to cut: the
// library's own time limit is for a whole reply, however large, and it would
// serve a context by moving every request to other goroutines.
type link struct {
	at     endpoint
	client func() (valkey.Client, error) // connects on the first call

	life context.Context
	// cut closes the sockets, which ends every request on them.
	cut context.CancelCauseFunc

	opened    time.Time
	lastMoved atomic.Int64 // when a byte last moved, as the time.Duration since opened
	peer      atomic.Value // the net.Addr that the URL's address led to
}

// newLink connects lazily, to the endpoint's server or its whole cluster.
// With a node's address, it connects to that node alone.
func newLink(at endpoint, node string) *link {
	l := &link{at: at, opened: time.Now()}
	l.life, l.cut = context.WithCancelCause(context.Background())
	options := valkey.ClientOption{
		InitAddress:      []string{at.address},
		Username:         at.user,
		Password:         at.password,
		SelectDB:         at.database,
		DialCtxFn:        l.dial,
		ClusterOption:    valkey.ClusterOption{MaxMovedRedirections: 16},
		ConnWriteTimeout: -1,   // see cutWhenSilent
		DisableRetry:     true, // this package knows when that is safe
		// The rest keeps a short-lived client small.
		DisableCache:        true,
		ClientSetInfo:       valkey.DisableClientSetInfo,
		PipelineMultiplex:   -1,
		RingScaleEachConn:   6,
		ReadBufferEachConn:  32 << 10,
		WriteBufferEachConn: 32 << 10,
	}
	if node != "" {
		options.InitAddress = []string{node}
		options.ForceSingleClient = true
	}
	if at.useTLS {
		options.TLSConfig = &tls.Config{MinVersion: tls.VersionTLS12}
	}
	l.client = sync.OnceValues(func() (valkey.Client, error) {
		client, err := valkey.NewClient(options)
		if err != nil {
			return nil, notSentError{err}
		}
		context.AfterFunc(l.life, client.Close)
		return client, nil
	})
	return l
}

// dial connects to the server, or to any node of its cluster.
func (l *link) dial(_ context.Context, address string, dialer *net.Dialer, config *tls.Config) (net.Conn, error) {
	connection, err := l.dialAs(address, hostOf(address), dialer, config)
	// A cluster's nodes have a certificate each, or share the one for the URL's host.
	if _, wrongName := errors.AsType[x509.HostnameError](err); wrongName && hostOf(address) != hostOf(l.at.address) {
		connection, err = l.dialAs(address, hostOf(l.at.address), dialer, config)
	}
	if err != nil {
		return nil, notSentError{err}
	}
	if address == l.at.address {
		l.peer.Store(connection.RemoteAddr())
	}
	return connection, nil
}

// dialAs connects to address. With a TLS config, its certificate must be for name.
func (l *link) dialAs(address, name string, dialer *net.Dialer, config *tls.Config) (net.Conn, error) {
	raw, err := dialer.DialContext(l.life, l.at.network, address)
	if err != nil {
		return nil, err
	}
	connection := &socket{Conn: raw, link: l}
	connection.detach = context.AfterFunc(l.life, func() { _ = raw.Close() })
	if config == nil {
		return connection, nil
	}
	config = config.Clone()
	config.ServerName = name
	secure := tls.Client(connection, config)
	if err := secure.Handshake(); err != nil {
		_ = connection.Close()
		return nil, err
	}
	return secure, nil
}

func hostOf(address string) string {
	host, _, _ := net.SplitHostPort(address)
	return host
}

func (l *link) noteMovement() { l.lastMoved.Store(int64(time.Since(l.opened))) }

// cutWhenSilent cuts the link once no byte has moved for limit, unless stop comes first.
// So a slow transfer takes as long as it needs, and a dead one is soon given up.
func (l *link) cutWhenSilent(limit time.Duration) (stop func()) {
	var mutex sync.Mutex // guards timer and stopped
	var timer *time.Timer
	stopped := false
	check := func() {
		mutex.Lock()
		defer mutex.Unlock()
		silence := time.Since(l.opened) - time.Duration(l.lastMoved.Load())
		switch {
		case stopped:
		case silence >= limit:
			l.cut(errSilent)
		default:
			timer.Reset(limit - silence)
		}
	}
	mutex.Lock()
	defer mutex.Unlock()
	timer = time.AfterFunc(limit, check)
	return func() {
		mutex.Lock()
		defer mutex.Unlock()
		stopped = true
		timer.Stop()
	}
}

// socket tells its link whenever bytes move.
type socket struct {
	net.Conn
	link   *link
	detach func() bool
}

func (s *socket) Read(data []byte) (int, error) {
	size, err := s.Conn.Read(data)
	s.link.noteMovement()
	return size, err
}

func (s *socket) Write(data []byte) (int, error) {
	const part = 64 << 10 // a single call would show no progress until its end
	written := 0
	for written < len(data) {
		size, err := s.Conn.Write(data[written:min(written+part, len(data))])
		written += size
		if err != nil {
			return written, err
		}
		s.link.noteMovement()
	}
	return written, nil
}

func (s *socket) Close() error {
	s.detach()
	return s.Conn.Close()
}
