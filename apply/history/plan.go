package history

import (
	"errors"
	"io/fs"
	"time"

	"github.com/stateup/stateup/apply/internal/expiry"
	"github.com/stateup/stateup/apply/store"
)

// plan builds the write that one commit makes to the record.
type plan struct {
	old   store.Version
	end   *end
	write store.RecordWrite
	// segment and length say where the next lines go.
	segment, length int64
}

// newPlan starts with whatever a crash has left to mend.
func newPlan(old store.Version, found *end) *plan {
	p := &plan{old: old, end: found, segment: found.newest.number, length: found.last.end}
	if !found.hintIsRight {
		p.write.Before = append(p.write.Before, hint(p.segment))
	}
	if !found.last.isDone {
		p.write.Before = append(p.write.Before, p.append(found.last.appendDone(nil)))
	}
	return p
}

// append returns the write that adds lines to the segment, in place of any unfinished end.
func (p *plan) append(lines ...[]byte) store.Append {
	addition := store.Append{Part: entriesPart(p.segment), At: p.length, Pieces: lines}
	p.length += sizeOf(lines)
	return addition
}

// segmentSize is how many bytes of entries may follow a snapshot. Few keep a replay
// short, and let the record shrink by small steps; but each snapshot costs a copy
// of the state.
func segmentSize(keep int64, old store.Version) int64 {
	const usual, leastSegments = 1 << 20, 8
	return max(min(usual, keep/leastSegments), int64(len(old.Bytes))/2)
}

// beginSegment takes a snapshot of the old state, and makes room for what will
// follow it: at least so many bytes.
func (p *plan) beginSegment(keep, following int64, now time.Time) error {
	text := textOf(p.old)
	opening := header{after: p.end.last.last, keep: keep}
	if p.segment > 0 {
		if p.end.mayHaveUnfinishedEnd {
			p.write.Before = append(p.write.Before, p.append())
		}
		room := keep - int64(len(text)) - max(following+endLength, segmentSize(keep, p.old))
		var err error
		if opening.earlier, err = p.shrinkTo(room, keep); err != nil {
			return err
		}
	}
	lines := [][]byte{opening.line()}
	closing := seal{last: opening.after, time: p.end.last.time, state: p.end.state}
	if p.end.wasWrittenOutside() {
		outside := p.end.outsideCommit(p.old, now)
		closing = outside.seal
		lines = append(lines, outside.entries[0].appendStart(nil, expiry.Quote(closing.time)), []byte("null"+entryEnd))
	}
	lines = append(lines, closing.line(lines...), closing.appendDone(nil))

	// In this order, a segment that has its opening also has its snapshot.
	p.segment, p.length = p.segment+1, 0
	snapshot := store.Append{Part: snapshotPart(p.segment), Pieces: [][]byte{text}}
	p.write.Before = append(p.write.Before, hint(p.segment), snapshot, p.append(lines...))
	return nil
}

// shrinkTo removes the oldest segments until those there are now take no more than
// room, and returns what they then take.
func (p *plan) shrinkTo(room, keep int64) (int64, error) {
	newest, err := p.sizeOfSegment(p.segment)
	total := p.end.newest.earlier + newest
	if err != nil || total <= room {
		return total, err
	}
	// A little more goes than must, so that not every new segment costs a listing.
	room -= keep / 16
	parts, err := p.old.Record.Parts()
	if err != nil {
		return 0, err
	}
	// From the newest back, segments stay for as long as they fit.
	total = 0
	oldestKept := p.segment + 1
	for ; oldestKept > 1; oldestKept-- {
		size, err := p.sizeOfSegment(oldestKept - 1)
		if err != nil {
			return 0, err
		}
		if size == 0 || total+size > room {
			break
		}
		total += size
	}
	for _, part := range parts {
		if part.Kind != store.Newest && part.Number < oldestKept {
			p.write.Remove = append(p.write.Remove, part)
		}
	}
	return total, nil
}

// sizeOfSegment is 0 for one that has gone.
func (p *plan) sizeOfSegment(number int64) (int64, error) {
	entries, err := p.sizeOfPart(entriesPart(number))
	if err != nil || entries == 0 {
		return 0, err
	}
	snapshot, err := p.sizeOfPart(snapshotPart(number))
	return entries + snapshot, err
}

// sizeOfPart takes a missing part for an empty one. Readers will report it.
func (p *plan) sizeOfPart(part store.Part) (int64, error) {
	size, err := p.old.Record.Size(part)
	if errors.Is(err, fs.ErrNotExist) {
		return 0, nil
	}
	return size, err
}
