package history

import (
	"fmt"
	"slices"
	"time"

	"github.com/stateup/stateup/apply"
)

// When is a point in a state's past.
type When struct {
	kind   whenKind
	number int64
	time   time.Time
	ago    time.Duration
}

type whenKind int

const (
	afterUpdate whenKind = iota
	atTime
	durationAgo
)

// After is the point just after the update of that number. 0 is the start.
func After(number int64) When { return When{kind: afterUpdate, number: number} }

// At is the point at a time, after every commit that has that time.
func At(at time.Time) When { return When{kind: atTime, time: at} }

// ParseWhen reads an update's number, an RFC 3339 time, or a duration ago.
func ParseWhen(text string) (When, error) {
	if number, ok := parseNumber(text); ok {
		return After(number), nil
	}
	if at, err := apply.ParseTime(text); err == nil {
		return At(at), nil
	}
	if ago, err := apply.ParseDuration(text); err == nil && ago >= 0 {
		return When{kind: durationAgo, ago: ago}, nil
	}
	const forms = "an update's number such as 812, a time such as 2027-01-02T03:14:00Z, or how long ago, such as 2h"
	return When{}, fmt.Errorf("%q is not %s", text, forms)
}

// fixed returns a point that is a number or a time.
func (w When) fixed(now time.Time) When {
	if w.kind == durationAgo {
		return At(now.Add(-w.ago))
	}
	return w
}

// covers reports whether a commit had been made, whole, at this fixed point.
func (w When) covers(c commit) bool {
	if w.kind == atTime {
		return !c.time.After(w.time)
	}
	return c.last < w.number || c.last == w.number && len(c.entries) > 0
}

// commitsUpTo returns the commits before this fixed point. If it lies inside one,
// that is cut short.
func (w When) commitsUpTo(commits []commit) []commit {
	count := slices.IndexFunc(commits, func(c commit) bool { return !w.covers(c) })
	if count < 0 {
		return commits
	}
	whole, part := slices.Clip(commits[:count]), commits[count]
	entriesIn := int64(len(part.entries)) - (part.last - w.number)
	if w.kind == atTime || entriesIn <= 0 {
		return whole
	}
	part.entries, part.isSorted = part.entries[:entriesIn], false
	return append(whole, part)
}

func (w When) String() string {
	if w.kind == afterUpdate {
		return fmt.Sprintf("#%d", w.number)
	}
	return FormatTime(w.time)
}
