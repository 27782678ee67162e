package cmd

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/stateup/stateup/apply"
	"github.com/stateup/stateup/apply/store"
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
	if errors.Is(err, fs.ErrNotExist) && strings.ContainsAny(arg, `{":`) {
		err = fmt.Errorf("%w; inline JSON starts with { or [, so check its quotes", err)
	}
	return input, err
}

// openSource opens a file, or standard input.
func (s *session) openSource(arg string) (io.ReadCloser, error) {
	if arg != standardStream {
		file, err := os.Open(arg)
		return file, store.Failed("cannot read "+arg, err)
	}
	if file, ok := s.stdin.(*os.File); ok {
		return file, nil
	}
	return io.NopCloser(s.stdin), nil
}

// readStream reads a state that is not in a regular file.
func (s *session) readStream(l location) ([]byte, error) {
	arg := l.name
	if l.isStream() {
		arg = standardStream
	}
	input, err := s.openSource(arg)
	if err != nil {
		return nil, err
	}
	defer input.Close()
	return readAll(l.name, input, apply.MaxSize)
}

// readAll reads up to limit bytes, and never holds more than that of endless input.
func readAll(name string, input io.Reader, limit int) ([]byte, error) {
	size := min(1<<10, limit+1)
	if file, ok := input.(*os.File); ok {
		if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
			size = max(size, int(info.Size())+1)
		}
	}
	var parts [][]byte
	for total := 0; size-1 <= limit-total; size = max(1, min(max(total/4, 64<<10), limit-total+1)) {
		part := make([]byte, size)
		n, err := io.ReadFull(input, part)
		parts, total = append(parts, part[:n]), total+n
		switch {
		case err == nil:
		case !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF):
			return nil, store.Failed("cannot read "+name, err)
		case len(parts) == 1:
			return parts[0], nil
		default:
			return bytes.Join(parts, nil), nil
		}
	}
	return nil, fmt.Errorf("%s: the input is %w", name, apply.ErrTooLarge)
}

// readUpdates reads and checks every source.
func (s *session) readUpdates(args []string, options apply.ParseOptions) ([]apply.Document, error) {
	var all []apply.Document
	left := apply.MaxSize
	for i, arg := range args {
		name := sourceName(arg, i+1)
		input, err := s.openUpdates(arg)
		if err != nil {
			return nil, err
		}
		if !isTerminal(input) {
			s.log.showProgress("reading " + name)
		}
		data, err := readAll(name, input, left)
		if err := cmp.Or(err, store.Failed("cannot read "+name, input.Close())); err != nil {
			return nil, err
		}
		documents, err := apply.Parse(name, data, options)
		if err != nil {
			return nil, err
		}
		if left -= len(data); all == nil {
			all = documents
		} else {
			all = append(all, documents...)
		}
	}
	return all, nil
}
