// Package lines cuts input into numbered lines, however it arrives.
package lines

import (
	"bytes"
	"fmt"
	"iter"
	"strings"
	"unsafe"

	"github.com/stateup/stateup/apply"
)

// Block is whole lines, and where they stand in their input.
type Block struct {
	Text string
	// Before is how many lines came before them.
	Before int
}

// Whole returns all of an input as one block. data must not change afterwards.
func Whole(data []byte) Block { return Block{Text: unsafe.String(unsafe.SliceData(data), len(data))} }

// All returns each line with its number, less its LF or CRLF. A byte order mark
// is no part of the first.
func (b Block) All() iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		rest := b.Text
		if b.Before == 0 {
			rest = strings.TrimPrefix(rest, "\uFEFF")
		}
		for number := b.Before + 1; rest != ""; number++ {
			var line string
			var ended bool
			line, rest, ended = strings.Cut(rest, "\n")
			if ended {
				line = strings.TrimSuffix(line, "\r")
			}
			if !yield(number, line) {
				return
			}
		}
	}
}

// Cutter keeps the unfinished line of input that arrives in parts.
type Cutter struct {
	// Name identifies the input in errors.
	Name string

	// The unfinished line is in parts, so that an endless one is never copied.
	parts []string
	size  int
	lines int
}

// Add returns the lines that data completes. If isLast, it completes them all.
func (c *Cutter) Add(data []byte, isLast bool) (Block, error) {
	if len(data) > apply.MaxSize-c.size {
		return Block{}, fmt.Errorf("%s:%d: the line is %w", c.Name, c.lines+1, apply.ErrTooLarge)
	}
	end := bytes.LastIndexByte(data, '\n') + 1
	if isLast {
		end = len(data)
	}
	block := Block{Before: c.lines}
	if end > 0 || isLast {
		block.Text = strings.Join(append(c.parts, string(data[:end])), "")
		c.lines += strings.Count(block.Text, "\n")
		c.parts, c.size = nil, 0
	}
	if end < len(data) {
		c.parts = append(c.parts, string(data[end:]))
		c.size += len(data) - end
	}
	return block, nil
}
