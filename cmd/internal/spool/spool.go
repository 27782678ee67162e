// Package spool holds text that may not be shown yet, and may not fit in memory.
//
// What must remain true: no other user can read a spool's file, and it outlives
// the process only where the system cannot delete a file that is open.
package spool

import (
	"bytes"
	"io"
	"os"
	"runtime"

	"github.com/stateup/stateup/apply/store"
)

// memoryLimit is how much text gathers in memory before it moves to a file.
const memoryLimit = 4 << 20

// Spool is text in the order that it was added. The zero Spool is empty.
type Spool struct {
	file     *os.File // the older text, once there is much
	fileSize int64
	recent   []byte
	// noFile is set where no temporary file can be made; then memory has to do.
	noFile bool
	err    error
}

// Add appends text. Err tells whether it could be kept.
func (s *Spool) Add(text string) {
	s.recent = append(s.recent, text...)
	if len(s.recent) < memoryLimit || !s.hasFile() {
		return
	}
	if s.err == nil {
		_, s.err = s.file.Write(s.recent)
	}
	s.fileSize += int64(len(s.recent))
	s.recent = s.recent[:0]
}

func (s *Spool) hasFile() bool {
	if s.file != nil || s.noFile {
		return !s.noFile
	}
	file, err := os.CreateTemp("", "stateup-spool-")
	if err != nil {
		s.noFile = true
		return false
	}
	s.file = file
	_ = os.Remove(file.Name()) // Windows refuses, and Reset tries again
	return true
}

// Err reports whether any text has been lost.
func (s *Spool) Err() error {
	return store.Failed("cannot keep this many messages in "+os.TempDir()+" (TMPDIR chooses another place)", s.err)
}

// IsEmpty reports whether there is no text.
func (s *Spool) IsEmpty() bool { return s.fileSize == 0 && len(s.recent) == 0 }

// Reader returns all of the text. It is valid until the next Add or Reset.
func (s *Spool) Reader() io.Reader {
	if s.file == nil {
		return bytes.NewReader(s.recent)
	}
	return io.MultiReader(io.NewSectionReader(s.file, 0, s.fileSize), bytes.NewReader(s.recent))
}

// Reset drops the text, and frees its file.
func (s *Spool) Reset() {
	if s.file != nil {
		_ = s.file.Close() // its text is no longer wanted
		if runtime.GOOS == "windows" {
			_ = os.Remove(s.file.Name())
		}
	}
	*s = Spool{recent: s.recent[:0]}
}
