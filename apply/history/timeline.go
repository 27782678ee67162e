package history

import (
	"fmt"
	"time"

	"github.com/stateup/stateup/apply"
)

// timeline is a state that recorded commits are applied to again.
type timeline struct{ state *apply.State }

// openTimeline lets nothing expire: the commits will say what time it is.
func openTimeline(name string, text []byte) (*timeline, error) {
	beforeAnyDeadline := time.Date(-1, time.January, 1, 0, 0, 0, 0, time.UTC)
	state, err := apply.Open(name, text, beforeAnyDeadline)
	return &timeline{state}, err
}

func (p *Past) timelineFrom(s *segment) (*timeline, error) {
	text, err := p.snapshot(s)
	if err != nil {
		return nil, err
	}
	return openTimeline(fmt.Sprintf("the state at #%d", s.opening.last), text)
}

func (t *timeline) text() ([]byte, error) {
	text, err := t.state.Render(apply.Layout{})
	return text.Bytes(), err
}

// replay makes whole commits again.
func (t *timeline) replay(commits []commit) error {
	queue := queueDocuments(commits)
	defer queue.stop()
	for _, c := range commits {
		t.state.Advance(c.time)
		for _, e := range c.entries {
			if err := t.applyEntry(e, queue, silently()); err != nil {
				return err
			}
		}
		if err := t.endCommit(c); err != nil {
			return err
		}
	}
	return nil
}

// silently returns the options that keep no warnings.
func silently() apply.Options { return apply.Options{OnWarning: func(apply.Warning) {}} }

func (t *timeline) applyEntry(e entry, queue *documentQueue, options apply.Options) error {
	documents, err := queue.take(e)
	if err != nil {
		return err
	}
	if _, err := t.state.Apply(documents, options); err != nil {
		return e.cannotReplay(err)
	}
	return nil
}

// endCommit sorts the keys if the commit did. Other layouts change only white space.
func (t *timeline) endCommit(c commit) error {
	if !c.isSorted {
		return nil
	}
	text, err := t.state.Render(apply.Layout{SortKeys: true})
	if err != nil {
		return err
	}
	t.state, err = apply.Open("the sorted state", text.Bytes(), c.time)
	return err
}

// cannotReplay does not wrap: a patch whose test fails here is not the answer "no".
func (e entry) cannotReplay(err error) error {
	return fmt.Errorf("cannot replay #%d: %s", e.number, err.Error())
}
