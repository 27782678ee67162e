package store

import (
	"bytes"
	"time"
)

// Version is a state as it was at one moment.
type Version struct {
	// Bytes is read-only, and valid only during the call that is handed it.
	Bytes  []byte
	Exists bool
	// Modified is when the bytes were written, or zero if the store cannot tell.
	Modified time.Time
	// Record is the state's history. A missing state may have one too.
	Record Record
}

// Write is the new version that a [Change] asks for.
type Write struct {
	// Pieces are the new bytes, and may alias the old ones. With no pieces,
	// the state stays as it is.
	Pieces [][]byte
	// Record is committed together with the pieces, or without any.
	Record RecordWrite
}

// Size is the length of the new version.
func (w Write) Size() int {
	size := 0
	for _, piece := range w.Pieces {
		size += len(piece)
	}
	return size
}

// Changes reports whether w has pieces, and they are not the bytes of old.
func (w Write) Changes(old Version) bool {
	if len(w.Pieces) == 0 {
		return false
	}
	if !old.Exists || w.Size() != len(old.Bytes) {
		return true
	}
	rest := old.Bytes
	for _, piece := range w.Pieces {
		if !bytes.HasPrefix(rest, piece) {
			return true
		}
		rest = rest[len(piece):]
	}
	return false
}
