package diff

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"

	"github.com/stateup/stateup/apply/internal/engine"
	"github.com/stateup/stateup/apply/internal/tree"
)

// maxAlignments bounds the work on one list. Each finds about a hundred
// differences, in time linear in the list; elements that are left over are
// paired by their positions.
const maxAlignments = 64

// compareLists edits the elements that changed, by their old indices, and then
// inserts and removes from the end backwards, so that no index has shifted yet.
func (d *differ) compareLists(before, after tree.Value) {
	prefix, olds, news := tree.Unlike(before, after)
	hunks := alignRecords(align(hashes(olds), hashes(news)), olds, news)

	// Hashes are equal for 1 and 1.0, and may collide, so elements outside the hunks are compared too.
	oldAt, newAt := 0, 0
	pair := func(count int) {
		for range count {
			d.compareMember(strconv.Itoa(prefix+oldAt), place{Value: olds[oldAt].Value}, place{Value: news[newAt].Value})
			oldAt++
			newAt++
		}
	}
	var shifts []shift
	for _, hunk := range hunks {
		pair(hunk.Start - oldAt + min(hunk.End-hunk.Start, hunk.ReplEnd-hunk.ReplStart))
		s := shift{at: prefix + oldAt, removed: olds[oldAt:hunk.End], added: news[newAt:hunk.ReplEnd]}
		d.noteShift(s.removed, prefix+oldAt, true)
		d.noteShift(s.added, prefix+newAt, false)
		shifts = append(shifts, s)
		oldAt, newAt = hunk.End, hunk.ReplEnd
	}
	pair(len(olds) - oldAt)

	length := before.Len()
	for _, s := range slices.Backward(shifts) {
		d.remove(s.at, len(s.removed), length)
		d.insert(s.at, s.added, length)
		length += len(s.added) - len(s.removed)
	}
}

// shift is elements that were removed, or else added, at one index of the old list.
type shift struct {
	at             int
	removed, added []tree.Entry
}

// align returns the stretches in which two lists of hashes differ.
func align(a, b []rune) []lcs.Diff {
	alignments := 0
	// Past its limit, the library returns what it has not aligned as one stretch.
	var refine func(within lcs.Diff) []lcs.Diff
	refine = func(within lcs.Diff) []lcs.Diff {
		const alwaysAligned = 50
		isLong := min(within.End-within.Start, within.ReplEnd-within.ReplStart) > 0 &&
			within.End-within.Start+within.ReplEnd-within.ReplStart > alwaysAligned
		if alignments > 0 && !isLong || alignments == maxAlignments {
			return []lcs.Diff{within}
		}
		alignments++
		var hunks []lcs.Diff
		for _, h := range lcs.DiffRunes(a[within.Start:within.End], b[within.ReplStart:within.ReplEnd]) {
			h = offset(h, within)
			if h == within {
				return []lcs.Diff{within}
			}
			hunks = append(hunks, refine(h)...)
		}
		return hunks
	}
	return refine(lcs.Diff{End: len(a), ReplEnd: len(b)})
}

// offset gives a stretch that was found within another its place in the whole.
func offset(part, within lcs.Diff) lcs.Diff {
	return lcs.Diff{
		Start:     within.Start + part.Start,
		End:       within.Start + part.End,
		ReplStart: within.ReplStart + part.ReplStart,
		ReplEnd:   within.ReplStart + part.ReplEnd,
	}
}

func hashes(elements []tree.Entry) []rune {
	hashes := make([]rune, len(elements))
	for i, element := range elements {
		hashes[i] = rune(tree.Hash(element.Value))
	}
	return hashes
}

// noteShift tells of each element, at its index in the list that has it. A long run
// is one change, unless whole values are wanted.
func (d *differ) noteShift(elements []tree.Entry, first int, wereRemoved bool) {
	const longRun = 1000
	more := ""
	if len(elements) > longRun && !d.wholeValues {
		more = fmt.Sprintf(" and the %d elements after it", len(elements)-1)
		elements = elements[:1]
	}
	for i, element := range elements {
		var change engine.Change
		if wereRemoved {
			change.Old, change.OldKind = d.show(element.Value)+more, element.Value.Kind()
		} else {
			change.New, change.NewKind = d.show(element.Value)+more, element.Value.Kind()
		}
		d.path = append(d.path, strconv.Itoa(first+i))
		d.note(change)
		d.path = d.path[:len(d.path)-1]
	}
}

// remove takes count elements out of a list of that length.
func (d *differ) remove(at, count, length int) {
	switch {
	case count > 1 && at+count == length:
		d.edit("$list.trim", strconv.Itoa(at))
	case count > 1 && at == 0:
		d.edit("$list.trim", strconv.Itoa(count-length))
	default:
		for range count {
			d.edit("$list.pop", strconv.Itoa(at))
		}
	}
}

// insert puts elements into a list of that length.
func (d *differ) insert(at int, elements []tree.Entry, length int) {
	// Only $value.set stores a key that is a command, so such an element starts as null.
	texts := make([]string, len(elements))
	var setLater []int
	for i, element := range elements {
		texts[i] = element.Value.String()
		if engine.Vocabulary.CommandIn(texts[i]) != "" {
			texts[i] = "null"
			setLater = append(setLater, i)
		}
	}
	if at == length && len(texts) > 0 {
		d.edit("$list.extend", "["+strings.Join(texts, ",")+"]")
	} else {
		for i, text := range texts {
			d.edit("$list.insert", "["+strconv.Itoa(at+i)+","+text+"]")
		}
	}
	for _, i := range setLater {
		d.path = append(d.path, strconv.Itoa(at+i))
		d.set(elements[i].Value)
		d.path = d.path[:len(d.path)-1]
	}
}
