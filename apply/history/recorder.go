package history

import (
	"errors"
	"time"

	"github.com/stateup/stateup/apply"
	"github.com/stateup/stateup/apply/internal/expiry"
	"github.com/stateup/stateup/apply/store"
)

// Recorder gathers the entries of one commit. It is valid only during the store's
// call that it was begun in.
type Recorder struct {
	old        store.Version
	end        *end
	now        time.Time
	quotedTime string

	// lines are the entries so far, in blocks that are never copied to grow.
	lines [][]byte
	last  int64
}

// Origin is where documents came from.
type Origin struct {
	// Label is for those that have none of their own.
	Label string
	// IsComputed says that they were made by looking at the state, as by a program
	// that was given a value of it. They cannot be judged on another state.
	IsComputed bool
	// HoldsPopped says that they were made from what the commit has just popped.
	HoldsPopped bool
	// Undoes, for the document of an [Undoing], is its Updates.
	Undoes Ranges
}

// Begin starts to record a commit on old at the time now. It fails with
// [ErrUntracked] if the state has no record.
func Begin(old store.Version, now time.Time) (*Recorder, error) {
	found, err := findEnd(old)
	if err != nil {
		return nil, err
	}
	r := &Recorder{old: old, end: found, now: now, quotedTime: expiry.Quote(now)}
	r.Reset()
	return r, nil
}

// Reset forgets the documents that have been added.
func (r *Recorder) Reset() {
	r.lines = nil
	r.last = r.end.last.last
	if r.end.wasWrittenOutside() {
		r.last++
	}
}

// Add numbers documents, and copies them.
func (r *Recorder) Add(documents []apply.Document, origin Origin) {
	const blockSize, roomForALine = 1 << 20, 4 << 10
	for _, document := range documents {
		r.last++
		next := entry{
			number:      r.last,
			label:       document.Label(),
			format:      document.Format(),
			isComputed:  origin.IsComputed,
			holdsPopped: origin.HoldsPopped,
			isChecked:   document.HasMisplacedCommand(),
			undoes:      origin.Undoes,
		}
		if next.label == "" {
			next.label = origin.Label
		}
		if len(r.lines) == 0 {
			r.lines = [][]byte{nil}
		} else if len(r.lines[len(r.lines)-1]) > blockSize-roomForALine {
			r.lines = append(r.lines, make([]byte, 0, blockSize))
		}
		block := &r.lines[len(r.lines)-1]
		*block = next.appendStart(*block, r.quotedTime)
		*block = document.AppendJSON(*block)
		*block = append(*block, entryEnd...)
	}
}

// Finish returns what to commit beside the new state, which is nothing if there
// are no documents and its bytes stay the same. With no pieces, they do. layout is
// what the state was written in.
func (r *Recorder) Finish(pieces [][]byte, layout apply.Layout) (store.RecordWrite, error) {
	closing := seal{last: r.last, time: r.now, state: r.end.state, isSorted: layout.SortKeys}
	if len(pieces) > 0 {
		closing.state = checksumOf(pieces...)
	}
	if len(r.lines) == 0 && closing.state == r.end.state {
		return store.RecordWrite{}, nil
	}
	lines := append(r.lines, closing.line(r.lines...)) //nolint:gocritic // r.lines is not used again
	size := sizeOf(lines)

	p := newPlan(r.old, r.end)
	keep := r.end.newest.keep
	hasCommits := r.end.last.end > r.end.newest.opening.end
	isFull := hasCommits && r.end.last.end+size > segmentSize(keep, r.old)
	if isFull || r.end.wasWrittenOutside() {
		if err := p.beginSegment(keep, size, r.now); err != nil {
			return store.RecordWrite{}, err
		}
	}
	p.write.Before = append(p.write.Before, p.append(lines...))
	p.write.After = append(p.write.After, p.append(closing.appendDone(nil)))
	return p.write, nil
}

const (
	// DefaultKeep is how many bytes a record may take, unless [Track] is told otherwise.
	DefaultKeep = 1_000_000_000
	// KeepAsItIs leaves a tracked state's limit alone, and gives another the default.
	KeepAsItIs = -1
)

// Track returns the write that starts a record of old at the time now, or that
// sets how many bytes its record may take.
func Track(old store.Version, keep int64, now time.Time) (store.Write, error) {
	found, err := findEnd(old)
	if errors.Is(err, ErrUntracked) {
		found, err = beforeAnyRecord(old, now), nil
	}
	if err != nil {
		return store.Write{}, err
	}
	if keep == KeepAsItIs {
		keep = found.newest.keep
	}
	p := newPlan(old, found)
	if found.newest.number == 0 || keep != found.newest.keep || found.wasWrittenOutside() {
		err = p.beginSegment(keep, 0, now)
	} else if len(p.write.Before) == 0 {
		// Any write makes a store bring the record's access rights into line with the state's.
		p.write.Before = []store.Append{hint(found.newest.number)}
	}
	return store.Write{Pieces: [][]byte{textOf(old)}, Record: p.write}, err
}

// beforeAnyRecord is the end that a new record follows: that of a segment 0, which is not stored.
func beforeAnyRecord(old store.Version, now time.Time) *end {
	state := checksumOf(textOf(old))
	return &end{
		newest:      &segment{header: header{keep: DefaultKeep}},
		last:        commit{seal: seal{time: now, state: state}, isDone: true},
		hintIsRight: true,
		state:       state,
	}
}

// Stop returns the write that deletes the record of old, whatever it holds.
func Stop(old store.Version) (store.Write, error) {
	parts, err := old.Record.Parts()
	return store.Write{Record: store.RecordWrite{Remove: parts}}, err
}
