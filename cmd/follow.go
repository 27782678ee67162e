package cmd

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/stateup/stateup/apply"
	"github.com/stateup/stateup/apply/txn"
)

// follower is apply --follow: one commit for whatever arrived during the last.
type follower struct {
	*commit
	signals <-chan os.Signal
	// totals counts the documents of all commits.
	totals    txn.Result
	stateSize int
}

func follow(c *commit, sources []string, options apply.ParseOptions) error {
	c.collectAsUsual()
	c.request.Grouping = txn.UntilFailure
	f := follower{commit: c, signals: c.guard.DeferFirst()}
	for i, arg := range sources {
		// Opening a named pipe can wait for ever, so the reader does that too.
		name := sourceName(arg, i+1)
		input := startReading(name, func() (io.ReadCloser, error) { return c.openUpdates(arg) })
		if err := f.drain(input, apply.NewStream(name, options)); err != nil {
			return err
		}
	}
	if f.totals.Applied+f.totals.Skipped == 0 {
		return runWithoutDocuments(c)
	}
	if f.totals.AllSkipped() && !c.skipOK {
		return errNo
	}
	return nil
}

// drain commits one source as it arrives, to its end.
func (f *follower) drain(input *backlog, stream *apply.Stream) error {
	var buffer []byte
	for {
		var signal os.Signal
		select {
		case <-input.arrived:
		case signal = <-f.signals:
		}
		var ended error
		buffer, ended = input.swap(buffer, f.stateSize, signal != nil)
		if _, err := stream.Write(buffer); err != nil {
			ended = err
		}
		next := stream.Next
		if errors.Is(ended, io.EOF) && signal == nil { // a signal may have cut the producer short
			next = stream.Last
		}
		documents, malformed := next()
		if err := f.commitAll(documents); err != nil {
			return err
		}
		switch {
		case malformed != nil:
			return malformed
		case signal != nil:
			f.guard.End(signal)
		case errors.Is(ended, io.EOF):
			return nil
		case ended != nil:
			return ended
		}
	}
}

// commitAll commits the documents or, if one of them fails, those before it.
func (f *follower) commitAll(documents []apply.Document) error {
	if len(documents) == 0 {
		return nil
	}
	f.request.Documents = txn.List(documents...)
	f.receipt = func(result txn.Result) string {
		count := result.Applied + result.Skipped
		if count == 0 {
			return ""
		}
		return lastLineCommitted(documents[count-1].End())
	}
	result, err := f.execute()
	if err != nil {
		return err
	}
	f.totals.Applied += result.Applied
	f.totals.Skipped += result.Skipped
	f.stateSize = result.FoundSize
	if result.Applied+result.Skipped == 0 {
		result.Values = nil // there was no commit to print them for
	}
	if err := f.report(result); err != nil {
		return err
	}
	return f.wordFailure(result.Failure, "")
}

func lastLineCommitted(source string, line int) string {
	return fmt.Sprintf("the last line committed is %s:%d", source, line)
}
