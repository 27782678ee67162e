package history

import (
	"time"

	"github.com/stateup/stateup/apply"
)

// branch is a timeline that did not happen. There a patch can fail, half applied,
// so it keeps what it needs to take one back.
type branch struct {
	timeline
	// base is text that gives the state again, at baseTime and after steps.
	base     []byte
	baseTime time.Time
	steps    []step
}

// step moves the clock, and then applies its documents, if it has any.
type step struct {
	time      time.Time
	documents []apply.Document
}

func branchFrom(t *timeline) (*branch, error) {
	b := &branch{timeline: *t}
	if err := b.checkpoint(); err != nil {
		return nil, err
	}
	return b, b.rebuild()
}

func (b *branch) checkpoint() (err error) {
	b.base, err = b.text()
	b.baseTime, b.steps = b.state.Now(), nil
	return err
}

func (b *branch) rebuild() (err error) {
	if b.state, err = apply.Open("the replayed state", b.base, b.baseTime); err != nil {
		return err
	}
	for _, s := range b.steps {
		b.state.Advance(s.time)
		if _, err := b.state.Apply(s.documents, silently()); err != nil {
			return err
		}
	}
	return nil
}

func (b *branch) advance(now time.Time) {
	b.steps = append(b.steps, step{time: now})
	b.state.Advance(now)
}

// apply leaves out a document that fails, as its commit would have.
func (b *branch) apply(documents []apply.Document) (outcome, error) {
	result, _ := observe(b.state, documents, false)
	if result.failure == nil {
		b.steps = append(b.steps, step{b.state.Now(), documents})
		return result, nil
	}
	if err := b.rebuild(); err != nil {
		return result, err
	}
	return result, b.checkpoint()
}

func (b *branch) endCommit(c commit) error {
	if err := b.timeline.endCommit(c); err != nil || !c.isSorted {
		return err
	}
	return b.checkpoint()
}
