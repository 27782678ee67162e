package history

import (
	"slices"
	"time"

	"github.com/stateup/stateup/apply"
)

// Event is one change or one warning in a state's past.
type Event struct {
	// Update is the number of the update. An expiry has that of the commit that noticed it.
	Update int64
	Time   time.Time
	Label  string
	// Undoes, for a change that an undo made, are the updates that it took out.
	Undoes Ranges

	// IsWarning says which of the other two is set.
	IsWarning bool
	Warning   apply.Warning
	Change    apply.Change
}

// Query chooses events. The zero Query chooses all.
type Query struct {
	// Path keeps what happened at, above or below it.
	Path apply.Path
	// Since, unless it is nil, keeps what came after an update, or from a time on.
	Since *When
	// Label, unless it is empty, keeps the updates that have it.
	Label string
	// Warnings keeps warnings, and Types keeps values that were replaced by one of
	// another type. With neither, all kinds of event are kept.
	Warnings, Types bool
	// Last, unless it is 0, keeps only so many of the last events.
	Last int
	// WholeValues is as in [apply.Options].
	WholeValues bool
}

// Log replays the record, and calls emit for the events chosen, oldest first.
func (p *Past) Log(query Query, emit func(Event)) error {
	l := logger{past: p, Query: query}
	first, err := l.firstSegment()
	if err != nil {
		return err
	}
	if query.Last > 0 {
		return l.emitLast(first, emit)
	}
	for number := first; number <= p.newest; number++ {
		if err := l.emitSegment(number, emit); err != nil {
			return err
		}
	}
	return nil
}

type logger struct {
	past *Past
	Query
	since When // fixed
}

// firstSegment finds the point that the log starts from.
func (l *logger) firstSegment() (int64, error) {
	l.since = After(0)
	if l.Since == nil {
		return l.past.oldest, nil
	}
	l.since = l.Since.fixed(l.past.now)
	if l.since.kind == atTime {
		asked := l.since
		l.since.time = asked.time.Add(-time.Nanosecond) // the time itself is included
		oldest, err := l.past.opening(l.past.oldest)
		if err != nil {
			return 0, err
		}
		// Where nothing has been dropped, all that there is to tell is here.
		if !asked.covers(oldest.opening) && oldest.opening.last > 0 {
			return 0, tooEarly(asked, oldest)
		}
		if !l.since.covers(oldest.opening) {
			return oldest.number, nil
		}
	}
	start, err := l.past.find(l.since)
	if err != nil {
		return 0, err
	}
	return start.number, nil
}

// emitLast goes back one segment at a time, until it has enough.
func (l *logger) emitLast(first int64, emit func(Event)) error {
	var events []Event
	for number := l.past.newest; number >= first && len(events) < l.Last; number-- {
		wanted := l.Last - len(events)
		var earlier []Event
		err := l.emitSegment(number, func(event Event) {
			if len(earlier)/2 >= wanted {
				earlier = slices.Delete(earlier, 0, len(earlier)-wanted)
			}
			earlier = append(earlier, event)
		})
		if err != nil {
			return err
		}
		events = append(earlier[max(0, len(earlier)-wanted):], events...)
	}
	for _, event := range events {
		emit(event)
	}
	return nil
}

// emitSegment tells of a segment's commits, and then of another program's write if
// one ended it: to show that takes the state which this replay leaves.
func (l *logger) emitSegment(number int64, emit func(Event)) error {
	s, err := l.past.segment(number)
	if err != nil || s == l.past.unrecorded {
		return err
	}
	line, err := l.past.timelineFrom(s)
	if err != nil {
		return err
	}
	t := newTeller(l.Query, l.since, emit)
	queue := queueDocuments(s.commits)
	defer queue.stop()
	for _, c := range s.commits {
		if err := t.tellCommit(line, queue, c); err != nil {
			return err
		}
	}
	if number == l.past.newest {
		return nil
	}
	next, err := l.past.opening(number + 1)
	if err != nil || !next.isOutside() || !t.turnTo(next.opening.entries[0], next.opening) {
		return err
	}
	written, err := l.past.snapshot(next)
	if err == nil {
		t.tellOutside(line, written)
	}
	return err
}
