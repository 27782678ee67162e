package history

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"github.com/stateup/stateup/apply/store"
)

// end is where a record stops, and how that compares with the state.
type end struct {
	// newest is the last segment, with only its opening read.
	newest *segment
	// last is the last commit that counts, without its entries.
	last commit
	// mayHaveUnfinishedEnd is whether there may be more in the segment after that commit.
	mayHaveUnfinishedEnd bool
	// hintIsRight is whether the part Newest names the last segment.
	hintIsRight bool
	// state is the checksum of the state as it was found.
	state checksum
}

// wasWrittenOutside reports whether another program has written since the last commit.
func (e *end) wasWrittenOutside() bool { return e.state != e.last.state }

// outsideCommit stands for that write. The file's own time counts only if it can be true.
func (e *end) outsideCommit(version store.Version, now time.Time) commit {
	at := version.Modified
	if at.Before(e.last.time) || at.After(now) {
		at = now
	}
	number := e.last.last + 1
	return commit{
		entries: []entry{{number: number, label: OutsideLabel, isOutside: true}},
		seal:    seal{last: number, time: time.UnixMilli(at.UnixMilli()), state: e.state},
	}
}

// ErrUntracked is the error for asking about the past of a state that has no record.
var ErrUntracked = errors.New("it has no history; stateup track starts one")

const (
	// endLength is more than any opening takes, or any seal with its done line.
	endLength = 512
	wholePart = 1 << 60
)

// findEnd fails with ErrUntracked if there is no record.
func findEnd(version store.Version) (*end, error) {
	if version.Record == nil {
		return nil, ErrUntracked
	}
	result, err := readEnd(version)
	// Under a reader the record moves on, which must not pass for damage, or for
	// another program's write.
	isOdd := err != nil && !errors.Is(err, ErrUntracked) || err == nil && result.wasWrittenOutside()
	if isOdd {
		if err := version.Record.Check(); err != nil {
			return nil, err
		}
	}
	return result, err
}

func readEnd(version store.Version) (*end, error) {
	record := version.Record
	result, err := findNewest(record)
	if err != nil {
		return nil, err
	}
	part := entriesPart(result.newest.number)
	size, err := record.Size(part)
	if err != nil {
		return nil, err
	}
	tail, err := record.Read(part, max(0, size-endLength), min(size, endLength))
	if err != nil {
		return nil, err
	}
	if last, ok := lastSeal(tail); ok && int64(len(tail)) == min(size, endLength) {
		result.last = commit{seal: last, end: size, isDone: true}
		result.state = checksumOf(textOf(version))
		return result, nil
	}
	// A commit is under way, or a crash has cut it short.
	data, err := record.Read(part, 0, wholePart)
	if err != nil {
		return nil, err
	}
	whole, err := parseSegment(part.Number, data)
	if err != nil {
		return nil, err
	}
	result.state = checksumOf(textOf(version))
	if last := whole.lastCommit(); !last.isDone && last.state != result.state {
		whole.commits = whole.commits[:len(whole.commits)-1]
	}
	result.last = whole.lastCommit()
	result.last.entries = nil
	result.mayHaveUnfinishedEnd = true
	return result, nil
}

// lastSeal returns the seal of a segment that ends in a commit that is done.
func lastSeal(tail []byte) (last seal, ok bool) {
	at := bytes.LastIndex(tail, []byte("\n"+sealStart))
	if at < 0 {
		return seal{}, false
	}
	line, rest, _ := bytes.Cut(tail[at+1:], []byte("\n"))
	last = parseSeal(line)
	return last, bytes.Equal(rest, last.appendDone(nil))
}

func hintPart() store.Part { return store.Part{Kind: store.Newest} }

// hint is the write that names the newest segment. It goes before that is begun,
// so it can be too high, but never too low.
func hint(number int64) store.Append {
	return store.Append{Part: hintPart(), Pieces: [][]byte{fmt.Appendf(nil, `{"segment":%d}`+"\n", number)}}
}

// findNewest reads the opening of the last segment that has one.
func findNewest(record store.Record) (*end, error) {
	text, err := record.Read(hintPart(), 0, endLength)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	if gjson.ValidBytes(text) {
		if newest, err := readOpening(record, gjson.GetBytes(text, "segment").Int()); err == nil {
			return &end{newest: newest, hintIsRight: true}, nil
		}
	}
	parts, err := record.Parts()
	if err != nil {
		return nil, err
	}
	for _, part := range slices.Backward(parts) {
		if part.Kind != store.Entries {
			continue
		}
		newest, err := readOpening(record, part.Number)
		if !errors.Is(err, errUnfinished) {
			return &end{newest: newest}, err
		}
	}
	return nil, ErrUntracked
}

func readOpening(record store.Record, number int64) (*segment, error) {
	data, err := record.Read(entriesPart(number), 0, endLength)
	if err != nil {
		return nil, err
	}
	opened, _, err := parseOpening(number, data)
	if errors.Is(err, errUnfinished) && len(data) == endLength { // nothing is added until the opening is whole
		return nil, &DamageError{Part: entriesPart(number), Line: 1, Problem: err.Error()}
	}
	return opened, err
}
