package cmd

import (
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/stateup/stateup/apply"
	"github.com/stateup/stateup/apply/txn"
	"github.com/stateup/stateup/cmd/internal/lines"
)

// follower is --follow and --reply: one commit for whatever arrived during the last.
type follower struct {
	*commit
	signals <-chan os.Signal
	input   *backlog // of the source being read
	// totals counts the documents of all commits.
	totals    txn.Result
	stateSize int
	// awaited is how many lines are likely to come at once, now that the last commit
	// has been answered, and patience is how long they are worth waiting for.
	awaited  int
	patience time.Duration
}

// intake takes the next part of one source, and commits all that is whole.
type intake func(data []byte, isLast bool) error

func newFollower(c *commit) *follower {
	c.openTarget().KeepOpen = true
	c.request.Grouping = txn.UntilFailure
	c.receipt = func(result txn.Result) string { return lastLineCommitted(result.LastSource, result.LastLine) }
	return &follower{commit: c, signals: c.guard.DeferFirst()}
}

func lastLineCommitted(source string, line int) string {
	if line == 0 {
		return ""
	}
	return fmt.Sprintf("the last line committed is %s:%d", source, line)
}

// readAll takes each source in turn, to its end.
func (f *follower) readAll(sources []string, newIntake func(name string) intake) error {
	for i, arg := range sources {
		// Opening a named pipe can wait for ever, so the reader does that too.
		name := sourceName(arg, i+1)
		f.input = startReading(name, func() (io.ReadCloser, error) { return f.openUpdates(arg) })
		if err := f.drain(newIntake(name)); err != nil {
			return err
		}
	}
	return nil
}

func (f *follower) drain(take intake) error {
	var buffer []byte
	for {
		var signal os.Signal
		select {
		case <-f.input.arrived:
			f.input.gather(f.awaited, f.patience)
		case signal = <-f.signals:
		}
		var ended error
		buffer, ended = f.input.swap(buffer, f.stateSize, signal != nil)
		isLast := errors.Is(ended, io.EOF) && signal == nil // a signal may have cut the producer short
		if err := take(buffer, isLast); err != nil {
			return err
		}
		switch {
		case signal != nil:
			f.guard.End(signal)
		case isLast:
			return nil
		case ended != nil:
			return ended
		}
	}
}

// documentsOf returns the intake that cuts a stream into documents, and hands
// them to commit. Those before a fault are committed first.
func documentsOf(stream *apply.Stream, commit func([]apply.Document) error) intake {
	return func(data []byte, isLast bool) error {
		_, writeErr := stream.Write(data)
		next := stream.Next
		if isLast && writeErr == nil {
			next = stream.Last
		}
		documents, malformed := next()
		if len(documents) > 0 {
			if err := commit(documents); err != nil {
				return err
			}
		}
		if malformed != nil {
			return malformed
		}
		return writeErr
	}
}

// linesOf returns the intake that hands whole lines to commit.
func linesOf(name string, commit func(lines.Block) error) intake {
	cutter := lines.Cutter{Name: name}
	return func(data []byte, isLast bool) error {
		block, err := cutter.Add(data, isLast)
		if err != nil || block.Text == "" {
			return err
		}
		return commit(block)
	}
}

// commitRequest commits the request's documents or, if one of them fails, those before it.
func (f *follower) commitRequest() error {
	result, err := f.executeAndCount()
	if err != nil {
		return err
	}
	if result.Applied+result.Skipped == 0 {
		result.Values = nil // there was no commit to print them for
	}
	if err := f.report(result); err != nil {
		return err
	}
	return f.wordFailure(result.Failure, "")
}

func (f *follower) executeAndCount() (txn.Result, error) {
	result, err := f.execute()
	f.totals.Applied += result.Applied
	f.totals.Skipped += result.Skipped
	f.stateSize = result.FoundSize
	if f.totals.Applied > 0 {
		// The call can no longer end as "no", so a history must hold its skipped documents too.
		f.request.SkipOK = true
	}
	return result, err
}

// finish gives the status of --follow, once its input has ended.
func (f *follower) finish(ifEmpty string) error {
	if f.totals.Applied+f.totals.Skipped == 0 {
		f.request.Prepare = nil
		f.request.Documents = f.noteIfEmpty(txn.List(), ifEmpty)
		f.request.Grouping = txn.Together
		f.receipt = committedOnce
		return f.run()
	}
	if f.totals.AllSkipped() && !f.skipOK {
		return errNo
	}
	return nil
}

// follow is apply --follow.
func follow(c *commit, sources []string, options apply.ParseOptions) error {
	f := newFollower(c)
	err := f.readAll(sources, func(name string) intake {
		return documentsOf(apply.NewStream(name, options), func(documents []apply.Document) error {
			f.request.Documents = txn.List(documents...)
			return f.commitRequest()
		})
	})
	if err != nil {
		return err
	}
	return f.finish(noDocumentsMessage)
}
