package cmd

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/stateup/stateup/apply"
)

// follower is apply --follow: one commit for whatever arrived during the last.
type follower struct {
	*commit
	totals apply.Report
}

func follow(c *commit, sources []string, options apply.ParseOptions) error {
	c.guard.first = make(chan os.Signal, 1)
	c.guard.catch()
	c.collectAsUsual()
	f := follower{commit: c}
	for i, arg := range sources {
		// Opening a named pipe can wait for ever, so the reader does that too.
		name := sourceName(arg, i+1)
		input := startReading(name, func() (io.ReadCloser, error) { return c.openUpdates(arg) })
		if err := f.drain(input, apply.NewStream(name, options)); err != nil {
			return err
		}
	}
	switch {
	case f.totals.Applied+f.totals.Skipped == 0:
		return runWithoutDocuments(c)
	case c.refused(f.totals):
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
		case signal = <-f.guard.first:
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
		if err := cmp.Or(f.commitAll(documents), malformed); err != nil {
			return err
		}
		switch {
		case signal != nil:
			f.guard.end(signal)
		case errors.Is(ended, io.EOF):
			return nil
		case ended != nil:
			return ended
		}
	}
}

// commitAll commits the documents or, if one of them is refused, those before it.
func (f *follower) commitAll(documents []apply.Document) error {
	if len(documents) == 0 {
		return nil
	}
	source, line := documents[len(documents)-1].End()
	f.receipt = fmt.Sprintf("the last line committed is %s:%d", source, line)
	result, err := f.execute(documents)
	if err == nil {
		f.totals.Applied += result.Applied
		f.totals.Skipped += result.Skipped
		return f.report(result)
	}
	if patch, ok := errors.AsType[*apply.PatchError](err); ok {
		return cmp.Or(f.commitAll(documents[:patch.Document]), err)
	}
	if !errors.Is(err, errStrict) {
		return err
	}
	refused := result.Warnings[0].Document
	if earlier := f.commitAll(documents[:refused]); earlier != nil {
		return earlier
	}
	own := slices.DeleteFunc(result.Warnings, func(w apply.Warning) bool { return w.Document != refused })
	return cmp.Or(f.log.warn(own...), err)
}
