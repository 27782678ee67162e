package cmd

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"sync"
	"syscall"
	"time"
)

// guard keeps the exit status true when a signal comes. Before a commit, the
// write is called off and the signal ends the process as usual; after one, the
// status is 5. Until catch is called, signals need no handling at all.
type guard struct {
	log     *logger
	ctx     context.Context // ends with the signal
	cancel  context.CancelCauseFunc
	signals chan os.Signal
	// first, if set, takes the first signal, so that --follow can finish its work.
	first chan os.Signal

	// writing is held from the start of a write until committed tells its outcome.
	writing   sync.Mutex
	committed string // what to tell of the commits so far; empty if there were none
}

func newGuard(log *logger) *guard {
	ctx, cancel := context.WithCancelCause(context.Background())
	return &guard{log: log, ctx: ctx, cancel: cancel}
}

func (g *guard) catch() {
	if g.signals != nil {
		return
	}
	g.signals = make(chan os.Signal, 4)
	for _, ending := range []os.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP} {
		// What the caller ignores, as nohup does, stays ignored. But a script starts
		// every background job without SIGINT, and that is how --follow is stopped.
		if !signal.Ignored(ending) || g.first != nil && ending == syscall.SIGINT {
			signal.Notify(g.signals, ending)
		}
	}
	go func() {
		received := <-g.signals
		if g.first != nil {
			g.first <- received
			received = <-g.signals
		}
		g.end(received)
	}()
}

// catchBrokenPipe makes printing fail with an error, where SIGPIPE would hide the commit.
func (g *guard) catchBrokenPipe() { signal.Ignore(syscall.SIGPIPE) }

// end does not return.
func (g *guard) end(received os.Signal) {
	g.cancel(fmt.Errorf("stopped by a signal (%v)", received))
	g.writing.Lock()
	g.log.progress.stop()
	if g.committed != "" {
		// Standard error may be the very pipe that printing is stuck on.
		time.AfterFunc(time.Second, func() { os.Exit(exitAfterCommit) })
		g.log.error(fmt.Errorf("%w; %s", context.Cause(g.ctx), g.committed))
		os.Exit(exitAfterCommit)
	}
	signal.Reset(received)
	if self, err := os.FindProcess(os.Getpid()); err == nil && self.Signal(received) == nil {
		time.Sleep(time.Second)
	}
	os.Exit(128 + int(received.(syscall.Signal))) // Windows, or process 1 of a container
}

// finish returns what to tell of the commits, unless a signal has taken over.
func (g *guard) finish() (committed string) {
	if g.ctx.Err() != nil {
		select {}
	}
	return g.committed
}
