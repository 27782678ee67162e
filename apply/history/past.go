package history

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"time"

	"github.com/stateup/stateup/apply"
	"github.com/stateup/stateup/apply/store"
)

// Past is the record of one version of a state. It is valid only during the
// store's call that it was opened in; what its methods return is the caller's own.
type Past struct {
	version store.Version
	now     time.Time
	end     *end

	// oldest and newest are the numbers of segments.
	oldest, newest int64
	// unrecorded is the newest segment if it is for another program's write that no
	// commit has noticed yet. It is as the next commit will record it.
	unrecorded *segment
}

// Open fails with [ErrUntracked] if the state has no record.
func Open(version store.Version, now time.Time) (*Past, error) {
	found, err := findEnd(version)
	if err != nil {
		return nil, err
	}
	p := &Past{version: version, now: now, end: found, oldest: found.newest.number, newest: found.newest.number}
	parts, err := version.Record.Parts()
	if err != nil {
		return nil, err
	}
	if first := slices.IndexFunc(parts, func(part store.Part) bool { return part.Kind == store.Entries }); first >= 0 {
		p.oldest = min(p.oldest, parts[first].Number)
	}
	if found.wasWrittenOutside() {
		p.newest++
		p.unrecorded = &segment{number: p.newest, header: header{after: found.last.last}, opening: found.outsideCommit(version, now)}
	}
	return p, nil
}

// last is the number of the last update, or 0.
func (p *Past) last() int64 {
	if p.unrecorded != nil {
		return p.unrecorded.opening.last
	}
	return p.end.last.last
}

// opening reads only the start of a segment.
func (p *Past) opening(number int64) (*segment, error) {
	if p.unrecorded != nil && number == p.newest {
		return p.unrecorded, nil
	}
	opened, err := readOpening(p.version.Record, number)
	return opened, p.explain(entriesPart(number), err)
}

// segment reads all that counts of a segment.
func (p *Past) segment(number int64) (*segment, error) {
	if p.unrecorded != nil && number == p.newest {
		return p.unrecorded, nil
	}
	length := int64(wholePart)
	if number == p.end.newest.number {
		length = p.end.last.end
	}
	data, err := p.version.Record.Read(entriesPart(number), 0, length)
	if err != nil {
		return nil, p.explain(entriesPart(number), err)
	}
	whole, err := parseSegment(number, data)
	if err != nil {
		return nil, p.explain(entriesPart(number), err)
	}
	// Its end was sound when the next commit was made.
	isWhole := whole.lastCommit().end == int64(len(data))
	if number == p.end.newest.number {
		isWhole = isWhole && whole.lastCommit().seal == p.end.last.seal
	} else if isWhole {
		next, err := p.opening(number + 1)
		if err != nil {
			return nil, err
		}
		isWhole = whole.lastCommit().isDone && next.after == whole.lastCommit().last
	}
	if !isWhole {
		return nil, damageAt(number, data, int(whole.lastCommit().end), "what follows here is incomplete, or missing")
	}
	return whole, nil
}

// snapshot returns the state that a segment starts from.
func (p *Past) snapshot(s *segment) ([]byte, error) {
	if s == p.unrecorded {
		return textOf(p.version), nil
	}
	part := snapshotPart(s.number)
	text, err := p.version.Record.Read(part, 0, wholePart)
	if err != nil {
		return nil, p.explain(part, err)
	}
	if checksumOf(text) != s.opening.state {
		return nil, &DamageError{Part: part, Problem: "its checksum is wrong"}
	}
	return text, nil
}

// explain words the failure to read a part that should be there, and whole.
func (p *Past) explain(part store.Part, err error) error {
	switch {
	case errors.Is(err, errUnfinished):
		return &DamageError{Part: part, Line: 1, Problem: err.Error()}
	case !errors.Is(err, fs.ErrNotExist):
		return err
	}
	if err := p.version.Record.Check(); err != nil { // a later commit may have removed it
		return err
	}
	return &DamageError{Part: part, Problem: "it is missing"}
}

// find returns the newest segment that a replay to a fixed point can start from,
// with only its opening read.
func (p *Past) find(point When) (*segment, error) {
	if point.kind == afterUpdate && point.number > p.last() {
		return nil, fmt.Errorf("there is no update %s: its history ends at #%d", point, p.last())
	}
	for number := p.newest; ; number-- {
		s, err := p.opening(number)
		if err != nil || point.covers(s.opening) {
			return s, err
		}
		if number > p.oldest {
			continue
		}
		if point.kind == afterUpdate && point.number == s.opening.last {
			return s, nil
		}
		return nil, tooEarly(point, s)
	}
}

// ErrTooEarly is wrapped by the error for a point that the record does not reach back to.
var ErrTooEarly = errors.New("before its history starts")

func tooEarly(point When, oldest *segment) error {
	return fmt.Errorf("%s is %w, which is just after %s, at %s", point, ErrTooEarly, After(oldest.opening.last), At(oldest.opening.time))
}

// StateAt returns the state's text as it was, and the time to judge its deadlines by.
func (p *Past) StateAt(when When) (text []byte, then time.Time, err error) {
	point := when.fixed(p.now)
	start, err := p.find(point)
	if err != nil {
		return nil, time.Time{}, err
	}
	if start == p.unrecorded && apply.IsBlank(textOf(p.version)) { // its writer may not have finished
		return nil, time.Time{}, fmt.Errorf("it has been emptied by another program, as %s; ask for an earlier point", After(p.last()))
	}
	s, err := p.segment(start.number)
	if err != nil {
		return nil, time.Time{}, err
	}
	line, err := p.timelineFrom(s)
	if err != nil {
		return nil, time.Time{}, err
	}
	commits := point.commitsUpTo(s.commits)
	if err := line.replay(commits); err != nil {
		return nil, time.Time{}, err
	}
	switch {
	case point.kind == atTime:
		then = point.time
	case len(commits) > 0:
		then = commits[len(commits)-1].time
	default:
		then = s.opening.time
	}
	text, err = line.text()
	return text, then, err
}
