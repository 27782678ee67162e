package cmd

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/stateup/stateup/apply"
	"github.com/stateup/stateup/apply/store"
)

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
	if l.kind == inStream {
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
	fileSize := sizeOfFile(input)
	if fileSize > int64(limit) {
		return nil, tooLarge(name)
	}
	// Asking for one byte more than is expected finds the end in the same read.
	size := min(max(int(fileSize), 1<<10), limit) + 1
	var parts [][]byte
	for total := 0; total <= limit; {
		if total+size >= largeInput {
			useHugePages()
		}
		part := make([]byte, size)
		n, err := io.ReadFull(input, part)
		parts = append(parts, part[:n])
		total += n
		if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			return join(parts), nil
		}
		if err != nil {
			return nil, store.Failed("cannot read "+name, err)
		}
		size = min(max(total/4, 64<<10), limit-total) + 1
	}
	return nil, tooLarge(name)
}

func tooLarge(name string) error { return fmt.Errorf("%s: the input is %w", name, apply.ErrTooLarge) }

// sizeOfFile is the size of a regular file, and 0 for anything else.
func sizeOfFile(input io.Reader) int64 {
	file, ok := input.(*os.File)
	if !ok {
		return 0
	}
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return 0
	}
	return info.Size()
}

func join(parts [][]byte) []byte {
	if len(parts) == 1 {
		return parts[0]
	}
	return bytes.Join(parts, nil)
}

// readFile reads a file, or standard input, and gives its name for messages.
func (s *session) readFile(arg string) (name string, data []byte, err error) {
	name = arg
	if arg == standardStream {
		name = stdinName
	}
	input, err := s.openSource(arg)
	if err != nil {
		return name, nil, err
	}
	defer input.Close()
	data, err = readAll(name, input, apply.MaxSize)
	return name, data, err
}

// parseInline reads a JSON value that is not from a file. A scalar may have no
// comment beside it, as 80//tcp is text that lacks its quotes, and not 80.
func parseInline(name, text string) (apply.Value, error) {
	value, err := apply.ParseValue(name, text)
	if err == nil && !value.IsContainer() && value.String() != strings.TrimSpace(text) {
		return apply.Value{}, fmt.Errorf("%s: there is more text beside the JSON value %.40s", name, value)
	}
	return value, err
}
