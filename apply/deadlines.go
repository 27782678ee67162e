package apply

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/stateup/stateup/apply/internal/keypath"
	tree "github.com/stateup/stateup/apply/internal/oldtree"
	"github.com/stateup/stateup/apply/internal/syntax"
)

// reservedKey is the top-level member that holds a state's deadlines.
const reservedKey = "$stateup"

var (
	errReserved       = errors.New("is reserved for deadlines; change them with $ttl.set")
	errWritesReserved = fmt.Errorf("would write the key %s, which %w", reservedKey, errReserved)
)

// deadlines belong to nodes while a state is open, so they follow a rename and
// end with their member at no cost. save works out the pointers again.
type deadlines struct {
	record  *tree.Node // the reserved member
	list    []*deadline
	byNode  map[*tree.Node]*deadline // built on demand
	expired []expiredMember          // when the state was opened
	next    time.Time                // the earliest that was still ahead then
	unsaved bool
}

type deadline struct {
	node    *tree.Node // nil once cleared
	entry   *tree.Node // in the record, once saved
	at      time.Time
	changed bool
}

type expiredMember struct {
	path Path
	node *tree.Node
}

func (d *deadlines) of(n *tree.Node) (at time.Time, ok bool) {
	if found := d.find(n); found != nil {
		return found.at, true
	}
	return at, false
}

// set gives n a deadline, or clears it for the zero time.
func (d *deadlines) set(n *tree.Node, at time.Time) {
	switch found := d.find(n); {
	case found == nil && !at.IsZero():
		added := &deadline{node: n, at: at}
		d.list, d.byNode[n] = append(d.list, added), added
	case found == nil:
	case at.IsZero():
		found.node = nil
		delete(d.byNode, n)
	case !at.Equal(found.at):
		found.at, found.changed = at, true
	}
}

func (d *deadlines) find(n *tree.Node) *deadline {
	if d.byNode == nil {
		d.byNode = make(map[*tree.Node]*deadline, len(d.list))
		for _, loaded := range d.list {
			d.byNode[loaded.node] = loaded
		}
	}
	return d.byNode[n]
}

// load reads and hides the record, and removes what has expired.
func (d *deadlines) load(root *tree.Node, now time.Time) error {
	if d.record = root.Child(reservedKey); d.record == nil {
		return nil
	}
	version, expires := d.record.Child("version"), d.record.Child("expires")
	if version.IsInteger() && version.Raw() != "1" {
		return fmt.Errorf("%s has version %s, and this stateup knows only version 1; upgrade stateup", reservedKey, preview(version))
	}
	if !version.IsInteger() || !expires.Is(tree.Object) || d.record.Len() != 2 {
		return fmt.Errorf(`%s is malformed: it must be {"version": 1, "expires": {...}}, found %s`, reservedKey, preview(d.record))
	}
	d.record.Hide()
	entries := expires.Members()
	d.list, d.unsaved = make([]*deadline, 0, len(entries)), true
	for _, entry := range entries {
		path, at, err := readEntry(entry)
		if err != nil {
			return fmt.Errorf("%s is malformed: %w", reservedKey, err)
		}
		switch node := memberAt(root, path, len(entries)); {
		case node == nil: // another program removed it
			entry.Remove()
		case !at.After(now):
			d.expired = append(d.expired, expiredMember{path.Clone(), node})
			entry.Remove()
			node.Remove()
		default:
			d.list = append(d.list, &deadline{node: node, entry: entry, at: at})
			if d.next.IsZero() || at.Before(d.next) {
				d.next = at
			}
		}
	}
	return nil
}

func readEntry(entry *tree.Node) (path Path, at time.Time, err error) {
	if path, err = keypath.ParsePointer(entry.Key()); err != nil {
		return nil, at, err
	}
	if len(path) == 0 || !entry.Is(tree.String) {
		return nil, at, fmt.Errorf("a deadline is a member's pointer and a time, found %q: %s", syntax.Clip(entry.Key()), preview(entry))
	}
	at, err = ParseTime(entry.Text())
	return path, at, err
}

// memberAt follows one of so many paths, through objects only.
func memberAt(n *tree.Node, path Path, paths int) *tree.Node {
	for _, key := range path {
		if !n.Is(tree.Object) {
			return nil
		}
		n.Expect(paths)
		n = n.Get(key)
	}
	return n
}

// appendPointer writes the pointer to n, if n is still a member reached through objects only.
func appendPointer(dst []byte, root, n *tree.Node) (pointer []byte, ok bool) {
	if n == root {
		return dst, true
	}
	if n == nil || !n.Parent().Is(tree.Object) {
		return dst, false
	}
	dst, ok = appendPointer(dst, root, n.Parent())
	return append(append(dst, '/'), keypath.EscapePointerKey(n.Key())...), ok
}

// save brings the record up to date, touching only the entries that changed.
func (d *deadlines) save(root *tree.Node) {
	if !d.unsaved || d.record == nil && len(d.list) == 0 {
		return
	}
	d.unsaved = false
	if d.record == nil || d.record.Parent() != root {
		d.record = tree.New(`{"version":1,"expires":{}}`)
	}
	expires := d.record.Get("expires")
	// Old keys go first: members may have swapped names.
	moved := map[*deadline]string{}
	var pointer []byte
	d.list = slices.DeleteFunc(d.list, func(saved *deadline) bool {
		if saved.entry != nil && saved.entry.Parent() != expires {
			saved.entry = nil
		}
		var alive bool
		if pointer, alive = appendPointer(pointer[:0], root, saved.node); !alive || saved.node == root {
			if delete(d.byNode, saved.node); saved.entry != nil {
				saved.entry.Remove()
			}
			return true
		}
		if saved.entry == nil || saved.entry.Key() != string(pointer) {
			if moved[saved] = string(pointer); saved.entry != nil {
				saved.entry.Rename("moved "+moved[saved], `""`)
			}
		}
		return false
	})
	for _, saved := range d.list {
		if pointer, ok := moved[saved]; saved.entry == nil {
			saved.entry = tree.New(quoteTime(saved.at))
			expires.Add(pointer, "", saved.entry)
		} else if ok {
			saved.entry.Rename(pointer, syntax.Quote(pointer))
		}
		if saved.changed {
			saved.entry.Set(quoteTime(saved.at))
		}
	}
	switch attached := d.record.Parent() != nil; {
	case attached && len(d.list) == 0:
		d.record.Remove()
	case !attached && len(d.list) > 0:
		root.Add(reservedKey, "", d.record)
		d.record.Hide()
	}
}
