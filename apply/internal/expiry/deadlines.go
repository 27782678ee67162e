// Package expiry keeps the deadlines of a state's members.
//
// They are stored as JSON Pointers and times, under one top-level key. While the
// state is open, a deadline that matters is resolved: it belongs to its member's
// node, so it follows a rename and ends with the member at no cost. The others
// stay as text, and Save touches only the entries that changed.
//
// What must remain true:
//   - Before a member is created, removed, renamed or moved, or an object is
//     replaced, [Deadlines.Resolve] has been called at or above its place.
//   - The record is hidden, so nothing but this package and rendering sees it.
package expiry

import (
	"container/heap"
	"errors"
	"slices"
	"time"

	"github.com/stateup/stateup/apply/internal/keypath"
	"github.com/stateup/stateup/apply/internal/tree"
)

// Key is the top-level member that holds a state's deadlines.
const Key = "$stateup"

// ErrReserved continues a sentence that starts with Key.
var ErrReserved = errors.New("is reserved for deadlines; change them with $ttl.set")

// Deadlines are those of one open state.
type Deadlines struct {
	tree   *tree.Tree
	record *tree.Node // the hidden member, or nil

	resolved []*deadline // in the order in which new ones are saved
	byNode   map[*tree.Node]*deadline
	queue    *queue // built by the first Advance
	next     time.Time

	unresolved unresolved

	expired []Expired
	changes int
	savedAt int // the Revision at the last Save
}

type deadline struct {
	node    *tree.Node // nil once cleared
	entry   *tree.Node // in the record, once saved
	at      time.Time
	changed bool
}

// Expired is a member that was removed because its time had come.
type Expired struct {
	Path  keypath.Path
	Value tree.Value
}

// Revision is 0 at first, and grows with each change of the state or its deadlines.
func (d *Deadlines) Revision() int { return d.tree.Revision() + d.changes }

// Next returns a time before which nothing expires, or the zero time if nothing ever does.
func (d *Deadlines) Next() time.Time { return earlier(d.next, d.unresolved.next) }

// earlier takes the zero time for never.
func earlier(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}

// TakeExpired returns the members that have expired since it was last called.
func (d *Deadlines) TakeExpired() []Expired {
	expired := d.expired
	d.expired = nil
	return expired
}

// Of returns a resolved member's own deadline, or the zero time.
func (d *Deadlines) Of(n *tree.Node) time.Time {
	if found := d.find(n); found != nil {
		return found.at
	}
	return time.Time{}
}

// Set gives a resolved member a deadline, or clears it for the zero time. It returns the one before.
func (d *Deadlines) Set(n *tree.Node, at time.Time) (previous time.Time) {
	found := d.find(n)
	if found != nil {
		previous = found.at
	}
	switch {
	case at.Equal(previous):
		return previous
	case found == nil:
		d.add(&deadline{node: n, at: at})
	case at.IsZero():
		found.node = nil
		delete(d.byNode, n)
	default:
		found.at, found.changed = at, true
		d.schedule(found)
	}
	d.changes++
	return previous
}

func (d *Deadlines) find(n *tree.Node) *deadline {
	if n == nil || !n.IsPinned() { // which spares a cache miss
		return nil
	}
	return d.byNode[n]
}

func (d *Deadlines) add(added *deadline) {
	if d.byNode == nil {
		d.byNode = map[*tree.Node]*deadline{}
	}
	added.node.Pin()
	d.resolved = append(d.resolved, added)
	d.byNode[added.node] = added
	d.schedule(added)
}

func (d *Deadlines) schedule(due *deadline) {
	d.next = earlier(d.next, due.at)
	if d.queue != nil {
		heap.Push(d.queue, queued{due.at, due})
	}
}

// All yields the path and time of every deadline.
func (d *Deadlines) All(yield func(keypath.Path, time.Time) bool) {
	d.Resolve(nil)
	for _, each := range d.resolved {
		if path, ok := d.appendPathTo(nil, each.node); ok && !yield(path, each.at) {
			return
		}
	}
}

// appendPathTo fills an empty path with where n is, if that is still a member reached through objects only.
func (d *Deadlines) appendPathTo(path keypath.Path, n *tree.Node) (_ keypath.Path, ok bool) {
	for ; n != d.tree.Root(); n = n.Parent() {
		if n == nil || !n.Parent().Is(tree.Object) {
			return nil, false
		}
		path = append(path, n.Key())
	}
	slices.Reverse(path)
	return path, len(path) > 0
}

// Advance removes the members whose deadline is not after now.
func (d *Deadlines) Advance(now time.Time) {
	if next := d.unresolved.next; !next.IsZero() && !next.After(now) {
		d.advanceUnresolved(now)
	}
	if d.next.IsZero() || d.next.After(now) {
		return
	}
	if d.queue == nil || len(*d.queue) > 2*len(d.resolved)+64 {
		d.queue = newQueue(d.resolved)
	}
	d.next = time.Time{}
	for d.queue.Len() > 0 {
		first := (*d.queue)[0]
		if first.at.After(now) {
			d.next = first.at
			return
		}
		heap.Pop(d.queue)
		node := first.deadline.node
		if path, ok := d.appendPathTo(nil, node); ok && first.at.Equal(first.deadline.at) {
			d.expire(path, node)
		}
	}
}

// expire removes a member. Entries below it that are still text are dropped
// when their own time comes, or before anything takes its place.
func (d *Deadlines) expire(path keypath.Path, n *tree.Node) {
	d.expired = append(d.expired, Expired{path.Clone(), n.Value()})
	n.Remove()
}

// queue is a heap with the earliest on top. It has times that were since changed too.
type queue []queued

type queued struct {
	at       time.Time
	deadline *deadline
}

func newQueue(deadlines []*deadline) *queue {
	q := make(queue, len(deadlines))
	for i, each := range deadlines {
		q[i] = queued{each.at, each}
	}
	heap.Init(&q)
	return &q
}

func (q *queue) Len() int           { return len(*q) }
func (q *queue) Less(i, j int) bool { return (*q)[i].at.Before((*q)[j].at) }
func (q *queue) Swap(i, j int)      { (*q)[i], (*q)[j] = (*q)[j], (*q)[i] }
func (q *queue) Push(item any)      { *q = append(*q, item.(queued)) }

func (q *queue) Pop() any {
	last := (*q)[len(*q)-1]
	*q = (*q)[:len(*q)-1]
	return last
}
