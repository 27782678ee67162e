package history

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/stateup/stateup/apply/store"
)

// segment is the entries that go with one snapshot, as far as they were read.
type segment struct {
	number int64
	header
	// opening is the first commit, whose state is the snapshot. It has no entry, or
	// the one for another program's write.
	opening commit
	commits []commit
}

// commit is the updates of one call.
type commit struct {
	entries []entry
	seal
	// end is where its last line ends in the segment.
	end    int64
	isDone bool
}

func entriesPart(number int64) store.Part  { return store.Part{Kind: store.Entries, Number: number} }
func snapshotPart(number int64) store.Part { return store.Part{Kind: store.Snapshot, Number: number} }

// isOutside reports whether another program's write began the segment.
func (s *segment) isOutside() bool { return len(s.opening.entries) > 0 }

// lastCommit may be the opening.
func (s *segment) lastCommit() commit {
	if len(s.commits) == 0 {
		return s.opening
	}
	return s.commits[len(s.commits)-1]
}

// DamageError is a record that does not hold what was written to it.
type DamageError struct {
	Part store.Part
	// Line is where the first bad commit starts, or 0 for the whole part.
	Line    int
	Problem string
}

func (e *DamageError) Error() string {
	place := e.Part.String()
	if e.Line > 0 {
		place += fmt.Sprintf(":%d", e.Line)
	}
	return fmt.Sprintf("its history is damaged: %s: %s; stateup track --stop deletes the history, and leaves the state alone", place, e.Problem)
}

// errUnfinished is a commit that a crash may have cut short.
var errUnfinished = errors.New("the commit that starts here is incomplete, or its checksum is wrong")

// scanner reads a segment's commits in order.
type scanner struct {
	number int64
	data   []byte
	at     int
	last   int64   // the number of the last update read
	room   []entry // for the entries of commits to come
}

// parseOpening reads the start of a segment. A crash while the segment was being
// begun gives errUnfinished.
func parseOpening(number int64, data []byte) (*segment, *scanner, error) {
	s := &scanner{number: number, data: data}
	if found := formatOf(data); found > format {
		return nil, nil, fmt.Errorf("its history is in format %d, which needs a newer stateup", found)
	}
	result := &segment{number: number}
	if line := s.lineStarting(headerStart); line != nil {
		result.header = parseHeader(line)
	}
	s.last = result.after
	var err error
	result.opening, err = s.commitFrom(0)
	if err == nil && !result.opening.isDone {
		s.at, err = 0, errUnfinished
	}
	return result, s, s.explain(err)
}

// parseSegment reads a segment up to its end, or to a commit that is unfinished.
// The last commit that it returns need not be done.
func parseSegment(number int64, data []byte) (*segment, error) {
	result, s, err := parseOpening(number, data)
	if err != nil {
		return nil, err
	}
	result.commits = make([]commit, 0, bytes.Count(data, []byte("\n"+sealStart)))
	for s.at < len(data) {
		next, err := s.commitFrom(s.at)
		if err == nil {
			result.commits = append(result.commits, next)
			if next.isDone {
				continue
			}
			err = errUnfinished // nothing may follow
		}
		if err := s.explain(err); !errors.Is(err, errUnfinished) {
			return nil, err
		}
		break
	}
	return result, nil
}

// explain tells an unfinished end from damage, which has finished commits after it.
func (s *scanner) explain(err error) error {
	if err == nil {
		return nil
	}
	_, mark, _ := bytes.Cut(s.data[max(0, s.at-1):], []byte("\n"+doneStart))
	if !bytes.Contains(mark, []byte("}\n")) {
		return errUnfinished
	}
	return damageAt(s.number, s.data, s.at, err.Error())
}

func damageAt(number int64, data []byte, at int, problem string) error {
	return &DamageError{Part: entriesPart(number), Line: bytes.Count(data[:at], []byte("\n")) + 1, Problem: problem}
}

// commitFrom reads a commit whose sum covers the text from start on. If it fails,
// the scanner is back at start.
func (s *scanner) commitFrom(start int) (commit, error) {
	if cap(s.room) == 0 {
		s.room = make([]entry, 0, min(256, len(s.data)/64+1))
	}
	result := commit{entries: s.room}
	inOrder := true
	for line := s.lineStarting(entryStart); line != nil; line = s.lineStarting(entryStart) {
		next, ok := parseEntry(line)
		s.last++
		inOrder = inOrder && ok && next.number == s.last
		result.entries = append(result.entries, next)
	}
	s.room = result.entries[len(result.entries):]
	line := s.lineStarting(sealStart)
	if line == nil || !hasRightSum(s.data[start:s.at]) {
		s.at = start
		return commit{}, errUnfinished
	}
	result.seal = parseSeal(line)
	if !inOrder || result.last != s.last {
		s.at = start
		return commit{}, errors.New("the commit that starts here does not follow the one before it")
	}
	var room [32]byte
	if done := result.appendDone(room[:0]); bytes.HasPrefix(s.data[s.at:], done) {
		s.at += len(done)
		result.isDone = true
	}
	result.end = int64(s.at)
	return result, nil
}

// lineStarting takes the next line, if it is whole and starts so; or returns nil.
func (s *scanner) lineStarting(start string) []byte {
	rest := s.data[s.at:]
	if !bytes.HasPrefix(rest, []byte(start)) {
		return nil
	}
	length := bytes.IndexByte(rest, '\n') + 1
	if length == 0 {
		return nil
	}
	s.at += length
	return rest[:length]
}
