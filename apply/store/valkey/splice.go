package valkey

import (
	"cmp"
	"encoding/binary"
	"slices"
)

// minCopy is the shortest run of old bytes worth a splice of its own.
const minCopy = 32

// span is the bytes from start up to end.
type span struct{ start, end int }

func (s span) size() int { return s.end - s.start }

// match says that size bytes of the new state, from newStart, are also in the old one.
type match struct{ oldStart, newStart, size int }

func (m match) inOld() span { return span{m.oldStart, m.oldStart + m.size} }
func (m match) inNew() span { return span{m.newStart, m.newStart + m.size} }

// splices describe a new state in terms of an old one.
type splices struct {
	// steps are triples of little-endian 32-bit numbers: take so many bytes of
	// fresh, and then, from this offset, so many bytes of the old state.
	steps []byte
	// fresh holds the bytes that the old state lacks. Those that no step takes come last.
	fresh []byte
}

// findSplices looks only at the bytes, since a change may have copied what it
// kept. Its time is linear in their length.
func findSplices(old, next []byte) splices {
	matches := matchEnds(old, next)
	// Long blocks go first, as a short one of repetitive JSON also matches in the
	// wrong places. Each round sees only what the rounds before left unmatched.
	for _, blockSize := range []int{1024, 128, minCopy} {
		newGaps := gaps(matches, match.inNew, len(next))
		newGaps = slices.DeleteFunc(newGaps, func(gap span) bool { return gap.size() < blockSize })
		if len(newGaps) == 0 {
			continue
		}
		index := indexBlocks(old, gaps(matches, match.inOld, len(old)), blockSize)
		for _, gap := range newGaps {
			matches = index.appendMatches(matches, next, gap)
		}
	}
	return encode(matches, next)
}

// matchEnds returns the common start and the common end, which are all that an
// edit in one place needs.
func matchEnds(old, next []byte) []match {
	prefix := commonPrefix(old, next)
	suffix := commonSuffix(old[prefix:], next[prefix:])
	ends := []match{{0, 0, prefix}, {len(old) - suffix, len(next) - suffix, suffix}}
	return slices.DeleteFunc(ends, func(m match) bool { return m.size < minCopy })
}

// gaps returns what the matches leave uncovered on one side, whose length is size.
func gaps(matches []match, side func(match) span, size int) []span {
	sortBy(matches, side)
	var found []span
	covered := 0
	for _, m := range matches {
		if side(m).start > covered {
			found = append(found, span{covered, side(m).start})
		}
		covered = max(covered, side(m).end)
	}
	return append(found, span{covered, size})
}

func sortBy(matches []match, side func(match) span) {
	slices.SortFunc(matches, func(a, b match) int { return cmp.Compare(side(a).start, side(b).start) })
}

func encode(matches []match, next []byte) splices {
	if len(matches) == 0 {
		return splices{fresh: next}
	}
	sortBy(matches, match.inNew)
	var result splices
	done := 0
	for _, m := range matches {
		result.fresh = append(result.fresh, next[done:m.newStart]...)
		for _, number := range []int{m.newStart - done, m.oldStart, m.size} {
			result.steps = binary.LittleEndian.AppendUint32(result.steps, uint32(number))
		}
		done = m.inNew().end
	}
	result.fresh = append(result.fresh, next[done:]...)
	return result
}
