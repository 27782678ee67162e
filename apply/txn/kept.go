package txn

import (
	"bytes"
	"time"

	"github.com/stateup/stateup/apply"
	"github.com/stateup/stateup/apply/store"
)

// What is applied to an open state stays in memory, and is written out anew at
// every commit, so each costs a little more than the last. Once that adds up to
// about the cost of opening the state, it is opened afresh.
const (
	// Writing out a byte of a document again costs as much as opening this many of the state.
	rewriteCost = 10
	// Below this size, a state costs next to nothing either way.
	minOpenCost = 1 << 20
)

// openState is a state that is open, and what the store held for it.
type openState struct {
	state *apply.State
	// text is the stored version, and revision is the state's when it was the same.
	text     apply.Text
	revision int
	// applied is the size of the documents since it was opened, and rewritten is
	// that size summed over its commits.
	applied, rewritten int
}

// openLocked returns the stored version, open at this moment. Under KeepOpen
// that is the state of the last commit, if it is still what is stored.
func (h *Handle) openLocked(old store.Version) (openState, error) {
	now := h.Clock()
	kept := h.kept
	h.kept = openState{} // until a commit has gone well
	if kept.isCurrent(old, now) {
		kept.state.Advance(now)
		h.nextDeadline, _ = kept.state.NextDeadline()
		return kept, nil
	}
	text := old.Bytes
	if h.KeepOpen {
		text = bytes.Clone(text) // the store's own are only lent
	}
	state, err := h.open(text, now)
	return openState{state: state, text: apply.Text{text}}, err
}

// isCurrent compares bytes, for no time or file number tells exactly whether
// somebody else has written.
func (o openState) isCurrent(stored store.Version, now time.Time) bool {
	if o.state == nil || !stored.Exists || o.rewritten > max(minOpenCost, len(stored.Bytes))/rewriteCost {
		return false
	}
	if now.Before(o.state.Now()) { // the clock was set back, and deadlines must be judged anew
		return false
	}
	return !store.Write{Pieces: o.text}.Changes(stored)
}

// after returns what to keep of a run on o that ends in write: the zero openState
// if the state that is open will not be what is stored.
func (o openState) after(r *run, write store.Write) openState {
	if r.reopened || r.request.Layout != (apply.Layout{}) {
		return openState{}
	}
	if len(write.Pieces) > 0 {
		o.text = write.Pieces
		o.revision = o.state.Revision()
	}
	if o.revision != o.state.Revision() {
		return openState{}
	}
	o.applied += r.size
	o.rewritten += o.applied
	return o
}
