// Package signals keeps the exit status true when a signal comes.
//
// What must remain true: before anything is committed, a signal calls the write
// off and ends the process as it usually would. After a commit, or when nobody
// can tell, the process says so and exits with a status of its own.
package signals

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"sync"
	"syscall"
	"time"

	"github.com/stateup/stateup/apply/store"
	"github.com/stateup/stateup/cmd/internal/terminal"
)

// ExitAfterCommit is the exit status for a failure that came after a commit.
const ExitAfterCommit = 5

// Commits is what a process has written so far.
type Commits struct {
	// Outcome is NotWritten until something was written, or may have been.
	Outcome store.Outcome
	// Receipt says what is certainly committed, if anything is.
	Receipt string
}

// Explain adds to an error what it means for the state.
func (c Commits) Explain(err error) error {
	if c.Outcome == store.Unknown {
		err = fmt.Errorf("%w; check the state before you try again", err)
	}
	if c.Receipt != "" {
		err = fmt.Errorf("%w; %s", err, c.Receipt)
	}
	return err
}

// Stopped is the cause of a guard's context, once a signal has ended it.
type Stopped struct{ Signal os.Signal }

func (s Stopped) Error() string { return fmt.Sprintf("stopped by a signal (%v)", s.Signal) }

// Guard handles signals for one process. Until the first write they need no
// handling at all. Its methods are for the goroutine that commits.
type Guard struct {
	log      *terminal.Log
	ctx      context.Context
	cancel   context.CancelCauseFunc
	catching bool
	// first, if set, takes the first signal in place of End.
	first chan os.Signal

	// writeMutex is held from BeginWrite to EndWrite, so that a signal waits for the outcome.
	writeMutex sync.Mutex
	writing    bool
	commits    Commits
}

// NewGuard returns a guard that reports to log.
func NewGuard(log *terminal.Log) *Guard {
	ctx, cancel := context.WithCancelCause(context.Background())
	return &Guard{log: log, ctx: ctx, cancel: cancel}
}

// Context ends with the signal, and then has a [Stopped] as its cause.
func (g *Guard) Context() context.Context { return g.ctx }

// DeferFirst hands the first signal to the caller, who finishes what it has
// begun and then calls End. It must come before any write.
func (g *Guard) DeferFirst() <-chan os.Signal {
	g.first = make(chan os.Signal, 1)
	g.catch()
	return g.first
}

// BeginWrite makes a signal end the context, and then wait for EndWrite. It may
// be called again before that.
func (g *Guard) BeginWrite() {
	if g.writing {
		return
	}
	g.catch()
	g.writeMutex.Lock()
	g.writing = true
}

// EndWrite takes the outcome of an attempt to commit, whether or not it got as
// far as BeginWrite. receipt says what is committed if the attempt succeeded,
// and is empty if it did not.
func (g *Guard) EndWrite(outcome store.Outcome, receipt string) {
	if !g.writing {
		g.writeMutex.Lock()
	}
	defer g.writeMutex.Unlock()
	g.writing = false
	if outcome != store.NotWritten {
		if g.commits.Outcome == store.NotWritten {
			// Printing must now fail with an error, where SIGPIPE would hide the commit.
			signal.Ignore(syscall.SIGPIPE)
		}
		g.commits.Outcome = outcome
	}
	if receipt != "" && g.commits.Outcome == store.Written {
		g.commits.Receipt = receipt
	}
}

func (g *Guard) catch() {
	if g.catching {
		return
	}
	g.catching = true
	received := make(chan os.Signal, 4)
	for _, ending := range []os.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP} {
		// What the caller ignores, as nohup does, stays ignored. But a script starts
		// every background job without SIGINT, and that is how --follow is stopped.
		stopsFollow := g.first != nil && ending == syscall.SIGINT
		if stopsFollow || !signal.Ignored(ending) {
			signal.Notify(received, ending)
		}
	}
	go func() {
		if g.first != nil {
			g.first <- <-received
		}
		g.End(<-received)
	}()
}

// End ends the process for a signal, once no write is under way.
func (g *Guard) End(received os.Signal) {
	g.cancel(Stopped{received})
	g.writeMutex.Lock()
	g.log.StopProgress()
	if g.commits.Outcome != store.NotWritten {
		// Standard error may be the very pipe that printing is stuck on.
		time.AfterFunc(time.Second, func() { os.Exit(ExitAfterCommit) })
		g.log.Error(g.commits.Explain(context.Cause(g.ctx)))
		os.Exit(ExitAfterCommit)
	}
	signal.Reset(received)
	if self, err := os.FindProcess(os.Getpid()); err == nil && self.Signal(received) == nil {
		time.Sleep(time.Second)
	}
	os.Exit(128 + int(received.(syscall.Signal))) // Windows, or process 1 of a container
}

// Finish returns what has been written. If a signal has come, it never returns,
// as End is about to end the process.
func (g *Guard) Finish() Commits {
	if g.ctx.Err() != nil {
		select {}
	}
	return g.commits
}
