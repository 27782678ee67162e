package history

import (
	"errors"
	"fmt"
	"slices"

	"github.com/stateup/stateup/apply"
)

// Choice says which updates to undo. The zero Choice is the last commit. With both
// fields set, it is the updates that meet both.
type Choice struct {
	Updates Ranges
	// Label never chooses an undo, so that the same call twice does not redo.
	Label string
}

// Undoing is what it takes to undo some updates.
type Undoing struct {
	// Updates are those chosen.
	Updates Ranges
	// Difference turns the state into what it would be had they never been sent.
	Difference apply.Difference
	// Conflicts are the first of the later updates whose callers would have been
	// told something else, and Conflicting counts them all.
	Conflicts   []Conflict
	Conflicting int
}

// Conflict is a later update that an undo would break.
type Conflict struct {
	// Update is 0 where the record cannot tell.
	Update int64
	Label  string
	// Problem continues a sentence that starts with the update.
	Problem string
}

// ErrNothingToUndo is wrapped by the error for a choice that has no update in force.
var ErrNothingToUndo = errors.New("there is nothing to undo")

// Undo works out how to take updates out of current, which is the open state.
func (p *Past) Undo(choice Choice, current *apply.State) (Undoing, error) {
	s := &survey{past: p, choice: choice}
	if err := s.run(); err != nil {
		return Undoing{}, err
	}
	r := &rerun{past: p, survey: s, result: Undoing{Updates: s.chosen}}
	err := r.run(current)
	return r.result, err
}

// survey goes back through the record, to learn which updates a replay must leave out.
type survey struct {
	past   *Past
	choice Choice
	// start is the number of the last update that the record no longer has.
	start int64

	chosen Ranges
	// undos are the entries of earlier undos, newest first, back to earliest.
	undos []entry
	// earliest is the first update that this undo, or one since then, takes out.
	earliest int64
	// outBefore and outAfter are the updates that are undone, without this undo and with it.
	outBefore, outAfter Ranges
}

func (s *survey) run() error {
	oldest, err := s.past.opening(s.past.oldest)
	if err != nil {
		return err
	}
	s.start = oldest.opening.last
	if err := s.choose(oldest); err != nil {
		return err
	}
	s.earliest = s.chosen[0].First
	err = s.goBack(func(c commit) bool {
		for _, e := range slices.Backward(c.entries) {
			if len(e.undoes) == 0 || e.number < s.earliest {
				continue
			}
			e.document = nil
			s.undos = append(s.undos, e)
			if s.canRedo(e) {
				s.earliest = min(s.earliest, e.undoes[0].First)
			}
		}
		return c.last >= s.earliest
	})
	if err != nil {
		return err
	}
	if undone := s.undone(nil, func(entry) bool { return true }); undone.hasAll(s.chosen) {
		return fmt.Errorf("%w: %s has been undone already", ErrNothingToUndo, s.chosen)
	}
	s.outBefore = s.undone(nil, s.canRedo)
	s.outAfter = s.undone(s.chosen, s.canRedo)
	return nil
}

// takesOut reports whether an update is in force, and would not be after this undo.
func (s *survey) takesOut(number int64) bool {
	return s.outAfter.has(number) && !s.outBefore.has(number)
}

// canRedo reports whether an earlier undo can be worked out again. If what it took
// out has left the record, all that is known of it is the difference that it made.
func (s *survey) canRedo(undo entry) bool { return undo.undoes[0].First > s.start }

// undone returns these updates, and those that the undos which count have taken out.
// An undo that has itself been undone takes out nothing.
func (s *survey) undone(these Ranges, counts func(entry) bool) Ranges {
	for _, undo := range s.undos {
		if counts(undo) && !these.has(undo.number) {
			these = slices.Concat(these, undo.undoes).tidy()
		}
	}
	return these
}

func (s *survey) choose(oldest *segment) error {
	named := s.choice.Updates.tidy()
	if len(named) > 0 {
		if last := named[len(named)-1].Last; last > s.past.last() {
			return fmt.Errorf("there is no update #%d: its history ends at #%d", last, s.past.last())
		}
		if named[0].First <= s.start {
			return tooEarly(After(named[0].First), oldest)
		}
	}
	var err error
	nothing := "no update has been recorded"
	switch {
	case s.choice.Label != "":
		nothing = fmt.Sprintf("no update has the label %q", s.choice.Label)
		err = s.chooseByLabel(named)
	case len(named) > 0:
		s.chosen = named
	default:
		err = s.chooseLastCommit()
	}
	if err == nil && len(s.chosen) == 0 {
		return fmt.Errorf("%w: %s", ErrNothingToUndo, nothing)
	}
	return err
}

func (s *survey) chooseByLabel(among Ranges) error {
	err := s.goBack(func(c commit) bool {
		for _, e := range c.entries {
			isAmong := len(among) == 0 || among.has(e.number)
			if isAmong && e.label == s.choice.Label && len(e.undoes) == 0 && e.number > s.start {
				s.chosen = append(s.chosen, Range{e.number, e.number})
			}
		}
		return true
	})
	s.chosen = s.chosen.tidy()
	return err
}

func (s *survey) chooseLastCommit() error {
	return s.goBack(func(c commit) bool {
		if len(c.entries) > 0 && c.last > s.start {
			s.chosen = Ranges{{c.entries[0].number, c.last}}
		}
		return len(s.chosen) == 0
	})
}

// goBack visits commits, newest first, for as long as visit returns true.
func (s *survey) goBack(visit func(commit) (goOn bool)) error {
	for number := s.past.newest; number >= s.past.oldest; number-- {
		whole, err := s.past.segment(number)
		if err != nil {
			return err
		}
		for _, c := range slices.Backward(whole.commits) {
			if !visit(c) {
				return nil
			}
		}
		if !visit(whole.opening) {
			return nil
		}
	}
	return nil
}
