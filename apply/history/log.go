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
		l.since.time = l.since.time.Add(-time.Nanosecond) // the time itself is included
		// Where nothing has been dropped, all that there is to tell is here.
		oldest, err := l.past.opening(l.past.oldest)
		if err != nil || oldest.opening.last == 0 && !l.since.covers(oldest.opening) {
			return l.past.oldest, err
		}
		if oldest.opening.time.Equal(l.since.time.Add(time.Nanosecond)) {
			return l.past.oldest, nil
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
	for _, c := range s.commits {
		if err := l.emitCommit(line, c, emit); err != nil {
			return err
		}
	}
	if number == l.past.newest {
		return nil
	}
	next, err := l.past.opening(number + 1)
	if err != nil || !next.isOutside() {
		return err
	}
	return l.emitOutside(line, next, emit)
}

func (l *logger) emitCommit(line *timeline, c commit, emit func(Event)) error {
	revision := line.state.Revision()
	line.state.Advance(c.time)
	if line.state.Revision() != revision { // what has expired is no update's doing, and has no label
		noticed := entry{number: c.last - max(0, int64(len(c.entries))-1)}
		if _, err := line.state.Apply(nil, l.options(noticed, c, emit)); err != nil {
			return err
		}
	}
	for _, e := range c.entries {
		if err := line.applyEntry(e, l.options(e, c, emit)); err != nil {
			return err
		}
	}
	return line.endCommit(c)
}

func (l *logger) emitOutside(line *timeline, next *segment, emit func(Event)) error {
	options := l.options(next.opening.entries[0], next.opening, emit)
	if options.OnWarning == nil {
		return nil
	}
	text, err := l.past.snapshot(next)
	if err != nil {
		return err
	}
	written, err := openTimeline("what it wrote", text)
	if err != nil { // which is when the log is needed most
		options.OnWarning(apply.Warning{Message: err.Error()})
		return nil
	}
	diff := apply.Diff
	if l.WholeValues {
		diff = apply.DiffWithWholeValues
	}
	difference, err := diff(line.state, written.state)
	if err != nil {
		options.OnWarning(apply.Warning{Message: err.Error()})
		return nil
	}
	for _, change := range difference.Changes {
		if options.Explain && overlap(change.Path, l.Path) {
			options.OnChange(change)
		}
	}
	return nil
}

// options returns those that emit an entry's events. They are zero if none is wanted.
func (l *logger) options(e entry, c commit, emit func(Event)) apply.Options {
	isEarlier := l.since.kind == atTime && l.since.covers(c) || l.since.kind == afterUpdate && e.number <= l.since.number
	if isEarlier || l.Label != "" && e.label != l.Label {
		return apply.Options{}
	}
	event := Event{Update: e.number, Time: c.time, Label: e.label, Undoes: e.undoes}
	options := apply.Options{Explain: l.Types || !l.Warnings, ExplainAt: l.Path, WholeValues: l.WholeValues}
	options.OnWarning = func(warning apply.Warning) {
		if (l.Warnings || !l.Types) && overlap(warning.Path, l.Path) {
			event := event
			event.IsWarning, event.Warning = true, warning
			emit(event)
		}
	}
	options.OnChange = func(change apply.Change) {
		if change.Kind != apply.Skipped && (!l.Types || changesType(change)) {
			event := event
			event.Change = change
			emit(event)
		}
	}
	return options
}

func changesType(change apply.Change) bool {
	return change.Kind == apply.ValueChanged && change.OldKind != change.NewKind &&
		change.OldKind != apply.Missing && change.NewKind != apply.Missing
}

// overlap reports whether one path is at, above or below the other.
func overlap(a, b apply.Path) bool {
	shared := min(len(a), len(b))
	return slices.Equal(a[:shared], b[:shared])
}
