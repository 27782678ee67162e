package cmd

import (
	"bytes"
	"errors"
	"io"
	"sync"
	"time"

	"github.com/stateup/stateup/apply/store"
)

const (
	// A commit costs as much as its state is large, so the backlog may be a few
	// times that, within these bounds. Past it, the producer waits.
	backlogPerState        = 8
	minBacklog, maxBacklog = 1 << 20, 16 << 20

	readSize = 256 << 10
	// lastReadTime is how long a read under way gets to finish when reading stops.
	lastReadTime = 20 * time.Millisecond
)

// backlog is input that was read while the last commit ran.
type backlog struct {
	arrived chan struct{} // there is news to swap for

	mutex   sync.Mutex
	room    sync.Cond
	data    []byte
	limit   int
	ended   error // io.EOF, or why reading failed
	stopped bool
}

func startReading(name string, open func() (io.ReadCloser, error)) *backlog {
	b := &backlog{arrived: make(chan struct{}, 1), limit: minBacklog}
	b.room.L = &b.mutex
	go func() {
		input, err := open()
		if err != nil {
			b.add(nil, err)
			return
		}
		defer input.Close()
		buffer := make([]byte, readSize)
		for more := true; more; {
			n, err := input.Read(buffer)
			if !errors.Is(err, io.EOF) {
				err = store.Failed("cannot read "+name, err)
			}
			more = b.add(buffer[:n], err)
		}
	}()
	return b
}

// add waits for room, and reports whether to read on.
func (b *backlog) add(data []byte, err error) bool {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	b.data = append(b.data, data...)
	b.ended = err
	select {
	case b.arrived <- struct{}{}:
	default:
	}
	for len(b.data) >= b.limit {
		b.room.Wait()
	}
	return err == nil && !b.stopped
}

func (b *backlog) lineCount() int {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	return bytes.Count(b.data, []byte("\n"))
}

// gather waits until so many lines have arrived, or patience has run out.
func (b *backlog) gather(lines int, patience time.Duration) {
	if lines <= 1 {
		return
	}
	timeout := time.NewTimer(patience)
	defer timeout.Stop()
	for b.lineCount() < lines {
		select {
		case <-b.arrived:
		case <-timeout.C:
			return
		}
	}
}

// swap takes all that has arrived, and leaves a used buffer to fill. With stop,
// no further read starts, so that nothing is read and then dropped.
func (b *backlog) swap(used []byte, stateSize int, stop bool) (data []byte, ended error) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	b.stopped = stop
	if stop {
		b.mutex.Unlock()
		time.Sleep(lastReadTime)
		b.mutex.Lock()
	}
	data = b.data
	b.data = used[:0]
	b.limit = max(minBacklog, min(backlogPerState*stateSize, maxBacklog))
	b.room.Signal()
	return data, b.ended
}
