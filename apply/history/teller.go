package history

import (
	"github.com/stateup/stateup/apply"
	"github.com/stateup/stateup/apply/internal/keypath"
)

// teller turns what a replay does into the events that a query chooses.
type teller struct {
	query Query
	since When // fixed
	emit  func(Event)

	// telling are the options for an entry that is chosen, and about is its part of each event.
	telling apply.Options
	about   Event
}

func newTeller(query Query, since When, emit func(Event)) *teller {
	t := &teller{query: query, since: since, emit: emit}
	t.telling = apply.Options{
		Explain:     query.Types || !query.Warnings,
		ExplainAt:   query.Path,
		WholeValues: query.WholeValues,
		OnWarning:   t.tellWarning,
		OnChange:    t.tellChange,
	}
	return t
}

// turnTo makes an entry the subject of what follows, and reports whether it is chosen.
func (t *teller) turnTo(e entry, c commit) (isChosen bool) {
	t.about = Event{Update: e.number, Time: c.time, Label: e.label, Undoes: e.undoes}
	if t.query.Label != "" && e.label != t.query.Label {
		return false
	}
	if t.since.kind == atTime {
		return !t.since.covers(c)
	}
	return e.number > t.since.number
}

func (t *teller) optionsFor(e entry, c commit) apply.Options {
	if t.turnTo(e, c) {
		return t.telling
	}
	return silently()
}

func (t *teller) tellCommit(line *timeline, queue *documentQueue, c commit) error {
	revision := line.state.Revision()
	line.state.Advance(c.time)
	if line.state.Revision() != revision { // what has expired is no update's doing, and has no label
		noticed := entry{number: c.last}
		if len(c.entries) > 0 {
			noticed.number = c.entries[0].number
		}
		if _, err := line.state.Apply(nil, t.optionsFor(noticed, c)); err != nil {
			return err
		}
	}
	for _, e := range c.entries {
		if err := line.applyEntry(e, queue, t.optionsFor(e, c)); err != nil {
			return err
		}
	}
	return line.endCommit(c)
}

// tellOutside tells how the text that another program wrote differs from the state
// before it. If that is not a state at all, the log is needed most, so it only warns.
func (t *teller) tellOutside(before *timeline, written []byte) {
	diff := apply.Diff
	if t.query.WholeValues {
		diff = apply.DiffWithWholeValues
	}
	var difference apply.Difference
	after, err := openTimeline("what it wrote", written)
	if err == nil {
		difference, err = diff(before.state, after.state)
	}
	if err != nil {
		t.tellWarning(apply.Warning{Message: err.Error()})
	}
	for _, change := range difference.Changes {
		if t.telling.Explain && keypath.Overlap(change.Path, t.query.Path) {
			t.tellChange(change)
		}
	}
}

func (t *teller) tellWarning(warning apply.Warning) {
	if (t.query.Warnings || !t.query.Types) && keypath.Overlap(warning.Path, t.query.Path) {
		event := t.about
		event.IsWarning, event.Warning = true, warning
		t.emit(event)
	}
}

func (t *teller) tellChange(change apply.Change) {
	if change.Kind != apply.Skipped && (!t.query.Types || changesType(change)) {
		event := t.about
		event.Change = change
		t.emit(event)
	}
}

func changesType(change apply.Change) bool {
	return change.Kind == apply.ValueChanged && change.OldKind != change.NewKind &&
		change.OldKind != apply.Missing && change.NewKind != apply.Missing
}
