package tree

import "github.com/stateup/stateup/apply/internal/syntax"

// Entry is a member of a container. An element has the empty key.
type Entry struct {
	Key   string
	Value Value
}

// Unlike returns the members in which two containers of one kind may differ,
// and how many come before those. It passes over the blocks at both ends that
// have the same text. Keys may be repeated, and members shadowed.
func Unlike(a, b Value) (prefix int, restA, restB []Entry) {
	suffix := 0
	textA, okA := a.currentText()
	textB, okB := b.currentText()
	if okA && okB && a.node != nil && b.node != nil {
		same := syntax.CommonPrefix(textA, textB)
		sameAtEnd := syntax.CommonSuffix(textA[same:], textB[same:])
		prefixA, suffixA := a.node.open().membersWithin(same, sameAtEnd)
		prefixB, suffixB := b.node.open().membersWithin(same, sameAtEnd)
		prefix, suffix = min(prefixA, prefixB), min(suffixA, suffixB)
	}
	return prefix, a.entries(prefix, suffix), b.entries(prefix, suffix)
}

// Entries returns all of a container's members. Keys may be repeated.
func Entries(v Value) []Entry { return v.entries(0, 0) }

// membersWithin counts members that lie wholly in so many bytes at the start,
// and at the end, of an unedited container. It may count too few.
func (c *container) membersWithin(start, end int) (prefix, suffix int) {
	before := 0
	for _, b := range c.blocks {
		offset, ok := b.offsetIn(c.text)
		// The byte after a member must be there too: 1 may go on as 12.
		if ok && offset < start {
			prefix = before
		}
		if ok && suffix == 0 && before > 0 && offset >= len(c.text)-end {
			suffix = c.size() - before
		}
		before += b.size()
	}
	return prefix, suffix
}

// offsetIn returns where b starts in its container's text, if it does.
func (b *block) offsetIn(text string) (offset int, ok bool) {
	if b.loaded() {
		return syntax.OffsetIn(text, b.nodes[0].head())
	}
	return syntax.OffsetIn(text, syntax.AsString(b.text))
}

// entries returns all members but so many at the start and at the end.
func (v Value) entries(prefix, suffix int) []Entry {
	var entries []Entry
	if v.node == nil {
		for m := range v.allMembers {
			entries = append(entries, Entry{m.key(), m.value})
		}
		return entries
	}
	c := v.node.open()
	end, index := c.size()-suffix, 0
	entries = make([]Entry, 0, end-prefix)
	for _, b := range c.blocks {
		if index+b.size() <= prefix || index >= end {
			index += b.size()
			continue
		}
		b.members(func(m member) bool {
			if prefix <= index && index < end && m.flags&hidden == 0 {
				entries = append(entries, Entry{m.key(), m.value})
			}
			index++
			return true
		})
	}
	return entries
}
