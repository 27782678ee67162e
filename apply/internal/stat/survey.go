package stat

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/stateup/stateup/apply/internal/tree"
)

// survey reads e's members once: it counts them by kind, and keeps the largest.
func (e *entry) survey() {
	e.row = Row{Kind: e.value.Kind(), Size: e.size}
	if !e.value.Is(tree.Container) {
		return
	}
	for key, member := range e.value.Skim {
		e.tally(key, member.Kind())
		size := member.Size()
		if len(e.largest) < maxLines || size > e.largest[maxLines-1].size {
			e.keep(e.memberKey(key), member, size)
		}
		e.row.Count++
	}
	slices.SortStableFunc(e.row.Tallies, func(a, b Tally) int { return cmp.Compare(b.Count, a.Count) })
}

// memberKey returns the key of the member that is being surveyed. It is made
// into text only for the few members that are kept.
func (e *entry) memberKey(key tree.Key) string {
	if e.row.Kind == tree.List {
		return strconv.Itoa(e.row.Count)
	}
	return key.String()
}

func (e *entry) tally(key tree.Key, kind tree.Kind) {
	for i := range e.row.Tallies {
		if e.row.Tallies[i].Kind == kind {
			e.row.Tallies[i].Count++
			return
		}
	}
	e.row.Tallies = append(e.row.Tallies, Tally{Kind: kind, Count: 1, Key: strings.Clone(e.memberKey(key))})
}

// keep puts a member among the largest, after any of the same size.
func (e *entry) keep(key string, value tree.Value, size int) {
	at := len(e.largest)
	for at > 0 && e.largest[at-1].size < size {
		at--
	}
	e.largest = slices.Insert(e.largest, at, &entry{key: key, value: value, size: size})
	e.largest = e.largest[:min(len(e.largest), maxLines)]
}
