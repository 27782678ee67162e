package expiry

import (
	"fmt"
	"slices"
	"time"

	"github.com/stateup/stateup/apply/internal/keypath"
	"github.com/stateup/stateup/apply/internal/limit"
	"github.com/stateup/stateup/apply/internal/syntax"
	"github.com/stateup/stateup/apply/internal/tree"
)

// Save brings the record in the tree up to date. It exists only while there are deadlines.
func (d *Deadlines) Save() error {
	if d.savedAt == d.Revision() || d.record == nil && len(d.resolved) == 0 {
		return nil
	}
	if !d.pointersFit() {
		return fmt.Errorf("with the pointers to its deadlines, the result would be %w", limit.ErrTooLarge)
	}
	root := d.tree.Root()
	if d.record == nil || d.record.Parent() != root {
		d.record = d.tree.New(tree.Literal(`{"version":1,"expires":{}}`))
	}
	expires := d.record.Get("expires")
	d.writeEntries(expires, d.dropOldEntries(expires))
	switch isAttached := d.record.Parent() != nil; {
	case isAttached && expires.IsEmpty():
		d.record.Remove()
	case !isAttached && !expires.IsEmpty():
		root.Add(Key, "", d.record)
		d.record.Hide()
	}
	d.savedAt = d.Revision()
	return nil
}

// pointersFit measures before anything is built: one long key may be in very many pointers.
func (d *Deadlines) pointersFit() bool {
	left := limit.MaxSize
	for _, each := range d.resolved {
		size := 0
		n := each.node
		for ; n != nil && n != d.tree.Root(); n = n.Parent() {
			size += len("/") + len(n.Key())
		}
		if n != nil {
			left -= size
		}
		if left < 0 {
			return false
		}
	}
	return true
}

// dropOldEntries forgets the deadlines whose members are gone. For each of the
// others it returns the pointer, or "" if its entry has that already.
func (d *Deadlines) dropOldEntries(expires *tree.Node) (newPointers []string) {
	var path keypath.Path
	newPointers = make([]string, 0, len(d.resolved))
	d.resolved = slices.DeleteFunc(d.resolved, func(each *deadline) bool {
		if each.entry != nil && each.entry.Parent() != expires { // the whole state was replaced
			each.entry = nil
		}
		var isThere bool
		path, isThere = d.appendPathTo(path[:0], each.node)
		if !isThere {
			delete(d.byNode, each.node)
			if each.entry != nil {
				each.entry.Remove()
			}
			return true
		}
		pointer := pointerTo(path)
		switch {
		case each.entry == nil:
		case each.entry.Key() == pointer:
			pointer = ""
		default: // the old key goes first, for members may have swapped names
			each.entry.Rename(syntax.Quote("moving to " + pointer))
		}
		newPointers = append(newPointers, pointer)
		return false
	})
	return newPointers
}

func (d *Deadlines) writeEntries(expires *tree.Node, newPointers []string) {
	// One batch gives many members the same deadline.
	var last time.Time
	var lastQuoted tree.Value
	quote := func(at time.Time) tree.Value {
		if !at.Equal(last) {
			last, lastQuoted = at, tree.Literal(Quote(at))
		}
		return lastQuoted
	}
	for i, each := range d.resolved {
		switch {
		case each.entry == nil:
			each.entry = d.tree.New(quote(each.at))
			expires.Add(newPointers[i], "", each.entry)
			each.changed = false
		case newPointers[i] != "":
			each.entry.Rename(syntax.Quote(newPointers[i]))
		}
		newPointers[i] = ""
		if each.changed {
			each.entry.Set(quote(each.at))
			each.changed = false
		}
	}
}
