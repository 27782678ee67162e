package history

import (
	"fmt"
	"time"

	"github.com/stateup/stateup/apply"
)

// rerun replays the record three times side by side, from the earliest update
// that an undo concerns.
type rerun struct {
	past   *Past
	survey *survey
	result Undoing

	// actual is what happened, and so what callers were told.
	actual *timeline
	// before leaves out what earlier undos took out, and ends as the state is now.
	// after also leaves out what this one does. Both are nil until then.
	before, after *branch
	// lastPop is the number of the last update that popped anything.
	lastPop int64
}

func (r *rerun) run(current *apply.State) error {
	first, err := r.past.find(After(r.survey.earliest - 1))
	if err != nil {
		return err
	}
	if r.actual, err = r.past.timelineFrom(first); err != nil {
		return err
	}
	for number := first.number; number <= r.past.newest; number++ {
		s, err := r.past.segment(number)
		if err != nil {
			return err
		}
		if err := r.replaySegment(s, number > first.number); err != nil {
			return err
		}
	}
	r.advance(current.Now())
	// Had this come out otherwise, the undo would change more than it was asked to.
	drift, err := apply.Diff(current, r.before.state)
	if err != nil {
		return err
	}
	if len(drift.Changes) > 0 {
		const format = "a replay would also change %s, as part of what was undone before has left the history"
		r.addConflict(entry{}, fmt.Sprintf(format, drift.Changes[0].Path))
	}
	r.result.Difference, err = apply.Diff(current, r.after.state)
	return err
}

func (r *rerun) replaySegment(s *segment, withOpening bool) error {
	if withOpening && s.isOutside() {
		if err := r.replayOutside(s); err != nil {
			return err
		}
	}
	unaffected := 0
	for unaffected < len(s.commits) && s.commits[unaffected].last < r.survey.earliest {
		unaffected++
	}
	if err := r.actual.replay(s.commits[:unaffected]); err != nil {
		return err
	}
	for _, c := range s.commits[unaffected:] {
		if err := r.replayCommit(c); err != nil {
			return err
		}
	}
	return r.eachBranch((*branch).checkpoint) // which lets go of the segment's documents
}

// replayOutside takes another program's write as the difference that it made.
func (r *rerun) replayOutside(s *segment) error {
	written, err := r.past.timelineFrom(s)
	if err != nil {
		return err
	}
	if e := s.opening.entries[0]; e.number >= r.survey.earliest {
		difference, err := apply.Diff(r.actual.state, written.state)
		if err != nil {
			return e.cannotReplay(err)
		}
		if err := r.replayEntry(e, []apply.Document{difference.Document()}); err != nil {
			return err
		}
	}
	r.actual = written
	return nil
}

func (r *rerun) replayCommit(c commit) error {
	r.advance(c.time)
	for _, e := range c.entries {
		documents, err := e.parse()
		if err != nil {
			return err
		}
		if err := r.replayEntry(e, documents); err != nil {
			return err
		}
	}
	if err := r.actual.endCommit(c); err != nil {
		return err
	}
	return r.eachBranch(func(b *branch) error { return b.endCommit(c) })
}

func (r *rerun) replayEntry(e entry, documents []apply.Document) (err error) {
	if e.number == r.survey.earliest {
		if r.before, err = branchFrom(r.actual); err != nil {
			return err
		}
		if r.after, err = branchFrom(r.actual); err != nil {
			return err
		}
	}
	isUndo := len(e.undoes) > 0
	isComputed := e.isComputed || e.isOutside || isUndo
	told, changes := observe(r.actual.state, documents, isComputed)
	if told.failure != nil {
		return e.cannotReplay(told.failure)
	}
	if len(told.popped) > 0 {
		r.lastPop = e.number
	}
	if e.number < r.survey.earliest || isUndo && r.survey.canRedo(e) {
		return nil
	}
	isIn := !r.survey.outAfter.has(e.number)
	problem := ""
	if isIn && isComputed {
		problem = touchedDifference(changes, r.before.state, r.after.state)
	}
	if e.holdsPopped && r.survey.takesOut(r.lastPop) { // the element would be in both places
		problem = fmt.Sprintf("stored what #%d popped", r.lastPop)
	}
	was := told
	if !r.survey.outBefore.has(e.number) {
		if was, err = r.before.apply(documents); err != nil {
			return err
		}
	}
	if !isIn {
		return nil
	}
	would, err := r.after.apply(documents)
	if problem == "" {
		problem = would.breaks(told, was)
	}
	if problem != "" {
		r.addConflict(e, problem)
	}
	return err
}

func (r *rerun) addConflict(e entry, problem string) {
	const mostNamed = 20
	r.result.Conflicting++
	if len(r.result.Conflicts) < mostNamed {
		r.result.Conflicts = append(r.result.Conflicts, Conflict{Update: e.number, Label: e.label, Problem: problem})
	}
}

func (r *rerun) advance(now time.Time) {
	r.actual.state.Advance(now)
	if r.before != nil {
		r.before.advance(now)
		r.after.advance(now)
	}
}

func (r *rerun) eachBranch(step func(*branch) error) error {
	if r.before == nil {
		return nil
	}
	if err := step(r.before); err != nil {
		return err
	}
	return step(r.after)
}
