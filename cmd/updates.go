package cmd

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"

	"github.com/stateup/stateup/apply"
	"github.com/stateup/stateup/apply/txn"
	"github.com/stateup/stateup/cmd/internal/terminal"
)

func isInline(arg string) bool {
	text := strings.TrimLeft(arg, " \t\r\n")
	return strings.HasPrefix(text, "{") || strings.HasPrefix(text, "[")
}

// sourceName is how messages name an UPDATE argument, the position-th from 1.
func sourceName(arg string, position int) string {
	switch {
	case isInline(arg):
		return fmt.Sprintf("<arg %d>", position)
	case arg == standardStream:
		return stdinName
	}
	return arg
}

func (s *session) openUpdates(arg string) (io.ReadCloser, error) {
	if isInline(arg) {
		return io.NopCloser(strings.NewReader(arg)), nil
	}
	input, err := s.openSource(arg)
	switch {
	case !errors.Is(err, fs.ErrNotExist):
		return input, err
	case looksLikeFilter(arg):
		return nil, fmt.Errorf("%w; an UPDATE is JSON; %s", err, filterAdvice)
	case strings.ContainsAny(arg, `{":`):
		return nil, fmt.Errorf("%w; inline JSON starts with { or [, so check its quotes", err)
	case strings.Contains(arg, "="):
		return nil, fmt.Errorf("%w; to set one value, write: stateup value.set STATE PATH VALUE", err)
	}
	return nil, err
}

// scanFrom is the size from which a source is checked while it is applied, and
// never held as documents all at once. A fault in it still writes nothing.
const scanFrom = 256 << 10

// readUpdates reads every source to its end, so that no lock waits for input.
func (s *session) readUpdates(args []string, options apply.ParseOptions) (apply.Batch, error) {
	var batches []apply.Batch
	err := s.readSources(args, func(name string, data []byte) error {
		if len(data) >= scanFrom {
			batches = append(batches, apply.Scan(name, data, options))
			return nil
		}
		documents, err := apply.Parse(name, data, options)
		batches = append(batches, txn.List(documents...))
		return err
	})
	return concatenate(batches), err
}

// readSources hands the whole of each UPDATE argument to use.
func (s *session) readSources(args []string, use func(name string, data []byte) error) error {
	left := apply.MaxSize
	for i, arg := range args {
		name := sourceName(arg, i+1)
		data, err := s.readArgument(name, arg, left)
		if err != nil {
			return err
		}
		left -= len(data)
		if err := use(name, data); err != nil {
			return err
		}
	}
	return nil
}

func concatenate(batches []apply.Batch) apply.Batch {
	return func(yield func([]apply.Document, error) bool) {
		for _, batch := range batches {
			for documents, err := range batch {
				if !yield(documents, err) || err != nil {
					return
				}
			}
		}
	}
}

// readArgument reads the whole of an UPDATE argument.
func (s *session) readArgument(name, arg string, limit int) ([]byte, error) {
	input, err := s.openUpdates(arg)
	if err != nil {
		return nil, err
	}
	defer input.Close()
	if !terminal.Is(input) {
		s.log.ShowProgress("reading " + name)
	}
	return readAll(name, input, limit)
}
