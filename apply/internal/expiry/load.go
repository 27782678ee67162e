package expiry

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/stateup/stateup/apply/internal/keypath"
	"github.com/stateup/stateup/apply/internal/syntax"
	"github.com/stateup/stateup/apply/internal/tree"
)

const (
	// fewEntries is how many deadlines are simply all resolved at once.
	fewEntries = 1000
	// maxScans is how often the entries are read through before resolving all is cheaper.
	maxScans = 8
)

// unresolved describes the entries of the record that are still only text.
type unresolved struct {
	expires *tree.Node // the object that has them; nil if there are none
	except  []string   // those at and below these pointers are resolved
	next    time.Time  // the earliest of them, or before
	scans   int
}

func (u *unresolved) has(pointer string) bool {
	return !slices.ContainsFunc(u.except, func(prefix string) bool { return isAtOrBelow(pointer, prefix) })
}

func isAtOrBelow(pointer, prefix string) bool {
	return strings.HasPrefix(pointer, prefix) && (len(pointer) == len(prefix) || pointer[len(prefix)] == '/')
}

// Load checks and hides a tree's record, and removes the members whose deadline is not after now.
func Load(t *tree.Tree, now time.Time) (*Deadlines, error) {
	d := &Deadlines{tree: t, record: t.Root().Child(Key)}
	if d.record == nil {
		return d, nil
	}
	version, expires := d.record.Child("version").Value(), d.record.Child("expires")
	if version.IsInteger() && version.JSON() != "1" {
		return nil, fmt.Errorf("%s has version %s, and this stateup knows only version 1; upgrade stateup", Key, version.Preview())
	}
	if !version.IsInteger() || !expires.Is(tree.Object) || d.record.Len() != 2 {
		return nil, fmt.Errorf(`%s is malformed: it must be {"version": 1, "expires": {...}}, found %s`, Key, d.record.Value().Preview())
	}
	d.record.Hide()
	d.unresolved.expires = expires
	if expires.IsEmpty() {
		d.changes++ // the next write removes the record
	}
	due, count, err := d.unresolved.findDue(now)
	if err != nil {
		return nil, fmt.Errorf("%s is malformed: %w", Key, err)
	}
	d.expireEntries(due)
	if count <= fewEntries {
		d.Resolve(nil)
	}
	return d, nil
}

// findDue checks the entries, and returns those whose time is not after now.
// It parses none that is as stateup writes them.
func (u *unresolved) findDue(now time.Time) (due []*tree.Node, count int, err error) {
	nowText := Format(now)
	canCompareTexts := isStoredForm(nowText)
	nextText := ""
	u.next = time.Time{}
	due = u.expires.Select(func(pointer string, value tree.Value) bool {
		if err != nil || !u.has(pointer) {
			return false
		}
		count++
		if value.Is(tree.String) && strings.HasPrefix(pointer, "/") && strings.IndexByte(pointer, '~') < 0 {
			quoted := value.JSON()
			if text := quoted[1 : len(quoted)-1]; canCompareTexts && isStoredForm(text) {
				if text > nowText && (nextText == "" || text < nextText) {
					nextText = text
				}
				return text <= nowText
			}
		}
		var at time.Time
		_, at, err = readEntry(pointer, value)
		if at.After(now) {
			u.next = earlier(u.next, at)
		}
		return !at.After(now)
	})
	if nextText != "" {
		at, _ := parseAsGoDoes(nextText)
		u.next = earlier(u.next, at)
	}
	return due, count, err
}

func readEntry(pointer string, value tree.Value) (keypath.Path, time.Time, error) {
	path, err := keypath.ParsePointer(pointer)
	if err != nil {
		return nil, time.Time{}, err
	}
	if len(path) == 0 || !value.Is(tree.String) {
		return nil, time.Time{}, fmt.Errorf("a deadline is a member's pointer and a time, found %q: %s", syntax.Clip(pointer), value.Preview())
	}
	at, err := parseAsGoDoes(value.Text())
	return path, at, err
}

func (d *Deadlines) expireEntries(entries []*tree.Node) {
	d.forMembers(entries, func(path keypath.Path, member, entry *tree.Node, _ time.Time) {
		entry.Remove()
		d.expire(path, member)
	})
}

// forMembers finds the member that each checked entry is for. An entry whose
// member another program removed is dropped.
func (d *Deadlines) forMembers(entries []*tree.Node, found func(path keypath.Path, member, entry *tree.Node, at time.Time)) {
	for _, entry := range entries {
		if !entry.IsVisibleMember() { // a later one has the same pointer
			continue
		}
		path, at, _ := readEntry(entry.Key(), entry.Value())
		if member := memberAt(d.tree.Root(), path); member != nil {
			found(path, member, entry, at)
		} else {
			entry.Remove()
		}
	}
}

// memberAt follows a path through objects only.
func memberAt(n *tree.Node, path keypath.Path) *tree.Node {
	for _, key := range path {
		if !n.Is(tree.Object) {
			return nil
		}
		n = n.Get(key)
	}
	return n
}

// AllResolved reports whether Resolve has nothing left to do.
func (d *Deadlines) AllResolved() bool { return d.unresolved.expires == nil }

// Resolve finds the members of the deadlines at and below path.
func (d *Deadlines) Resolve(path keypath.Path) {
	u := &d.unresolved
	prefix := pointerTo(path)
	if d.AllResolved() || !u.has(prefix) {
		return
	}
	u.scans++
	if u.scans > maxScans {
		prefix = ""
	}
	entries := u.expires.Select(func(pointer string, _ tree.Value) bool { return isAtOrBelow(pointer, prefix) && u.has(pointer) })
	d.forMembers(entries, func(_ keypath.Path, member, entry *tree.Node, at time.Time) {
		d.add(&deadline{node: member, entry: entry, at: at})
	})
	u.except = append(u.except, prefix)
	if prefix == "" {
		*u = unresolved{}
	}
}

func (d *Deadlines) advanceUnresolved(now time.Time) {
	d.unresolved.scans++
	if d.unresolved.scans > maxScans {
		d.Resolve(nil)
		return
	}
	due, _, _ := d.unresolved.findDue(now) // they were checked when they were loaded
	d.expireEntries(due)
}

func pointerTo(path keypath.Path) string {
	var pointer strings.Builder
	pointer.Grow(24) // for most
	for _, key := range path {
		pointer.WriteByte('/')
		pointer.WriteString(keypath.EscapePointerKey(key))
	}
	return pointer.String()
}
