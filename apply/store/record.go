package store

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Record is where a state's history is kept: a set of parts, each of them bytes
// that grow at the end. A store knows nothing of what they say. A state that is
// not tracked has no parts.
//
// A Record is valid only during the call that is handed it. It may show what
// later commits have done; Check tells whether there were any.
type Record interface {
	// Parts lists the parts, in the order of [SortParts].
	Parts() ([]Part, error)

	// Size returns a part's length. For a missing part, the error is fs.ErrNotExist.
	Size(part Part) (int64, error)

	// Read returns length bytes from offset on, or fewer where the part ends. They
	// are the caller's own. For a missing part, the error is fs.ErrNotExist.
	//
	// Every update asks for the part of kind [Newest], so learning that it is
	// missing must cost next to nothing.
	Read(part Part, offset, length int64) ([]byte, error)

	// Check fails if the state or its parts have been changed since the version
	// was read. A function that returns this error, wrapped or not, is run again
	// on a newer version.
	Check() error
}

// Part names one part of a record.
type Part struct {
	Kind   PartKind
	Number int64 // from 1; 0 for Newest, of which there is one
}

// PartKind says what a part is for. To a store, it only makes the name.
type PartKind int

// The kinds of part.
const (
	Entries  PartKind = iota // updates, as lines of JSON
	Snapshot                 // a copy of the state
	Newest                   // a hint that saves listing the parts
)

// String is the name to store the part under.
func (p Part) String() string {
	switch p.Kind {
	case Entries:
		return fmt.Sprintf("%08d.entries.jsonl", p.Number)
	case Snapshot:
		return fmt.Sprintf("%08d.snapshot.json", p.Number)
	default:
		return "newest-part.json"
	}
}

// ParsePart is the reverse of [Part.String]. Any other name is not a part.
func ParsePart(name string) (part Part, ok bool) {
	digits, rest, _ := strings.Cut(name, ".")
	number, err := strconv.ParseInt(digits, 10, 64)
	switch {
	case err != nil || number < 1:
		part = Part{Kind: Newest}
	case strings.HasPrefix(rest, "snapshot"):
		part = Part{Kind: Snapshot, Number: number}
	default:
		part = Part{Kind: Entries, Number: number}
	}
	return part, part.String() == name
}

// SortParts orders parts by number, and then by kind. Removed in this order,
// they leave a whole record, or none, wherever a crash stops the removal.
func SortParts(parts []Part) {
	slices.SortFunc(parts, func(a, b Part) int {
		if a.Number != b.Number {
			return cmp.Compare(a.Number, b.Number)
		}
		return cmp.Compare(a.Kind, b.Kind)
	})
}

// RecordWrite is what a commit does to the record. It is a commit even if the
// state's bytes stay the same: no other update comes between, and the outcome is
// [Written].
//
// A store that can do all of it in one atomic step with the state does so, in
// the order of the fields. Any other keeps to the order that their comments give.
type RecordWrite struct {
	// Before are made to last, one after another, before the state is replaced.
	// If the commit fails, the store takes them back as far as it can.
	Before []Append
	// After are made to last once the new state has been, and before any other
	// update starts. By then the commit stands, so a failure is not reported.
	After []Append
	// Remove are deleted last, in order. One that is missing is no error.
	Remove []Part
}

// IsEmpty reports whether w leaves the record alone.
func (w RecordWrite) IsEmpty() bool {
	return len(w.Before) == 0 && len(w.After) == 0 && len(w.Remove) == 0
}

// Append adds bytes to a part.
type Append struct {
	Part Part
	// At is how much of the part to keep. With 0, the part is created or replaced.
	// Otherwise it is the part's whole length, unless a crash has left the end of
	// an unfinished write there.
	At int64
	// Pieces may alias the old version's bytes.
	Pieces [][]byte
}
