package valkey

import (
	"bytes"
	"math/bits"

	"github.com/stateup/stateup/apply/internal/syntax"
)

// blockIndex finds blocks of the old state by a rolling hash, as rsync does.
type blockIndex struct {
	old       []byte
	blockSize int
	slots     []indexedBlock // by the hash's top bits; a block that finds its slot taken is left out
	shift     int
	// firstWeight is what the first byte of a block is multiplied by in its hash.
	firstWeight uint64
}

type indexedBlock struct {
	end   uint32 // 0 in an empty slot
	check uint32 // more bits of the hash, which spare most comparisons
}

const hashBase = 0x9E3779B97F4A7C15

func hashBlock(block []byte) uint64 {
	var hash uint64
	for _, b := range block {
		hash = (hash + uint64(b)) * hashBase
	}
	return hash
}

func checkOf(hash uint64) uint32 { return uint32(hash >> 12) }

func indexBlocks(old []byte, parts []span, blockSize int) blockIndex {
	blocks := 0
	for _, part := range parts {
		blocks += part.size() / blockSize
	}
	slotBits := bits.Len(uint(blocks)) + 1
	index := blockIndex{old: old, blockSize: blockSize, slots: make([]indexedBlock, 1<<slotBits), shift: 64 - slotBits, firstWeight: 1}
	for range blockSize {
		index.firstWeight *= hashBase
	}
	for _, part := range parts {
		for end := part.start + blockSize; end <= part.end; end += blockSize {
			hash := hashBlock(old[end-blockSize : end])
			if slot := &index.slots[hash>>index.shift]; slot.end == 0 {
				*slot = indexedBlock{uint32(end), checkOf(hash)}
			}
		}
	}
	return index
}

// appendMatches adds the matches within one gap of next, each grown as far as it goes.
func (x blockIndex) appendMatches(matches []match, next []byte, gap span) []match {
	for {
		m, found := x.search(next, gap)
		if !found {
			return matches
		}
		before := commonSuffix(x.old[:m.oldStart], next[gap.start:m.newStart])
		after := commonPrefix(x.old[m.inOld().end:], next[m.inNew().end:gap.end])
		m = match{m.oldStart - before, m.newStart - before, before + m.size + after}
		matches = append(matches, m)
		gap.start = m.inNew().end
	}
}

// search looks for an indexed block in a gap of next. The longer it finds none,
// the more it skips, so that text which is all new costs little.
func (x blockIndex) search(next []byte, gap span) (match, bool) {
	for start := gap.start; start+x.blockSize <= gap.end; {
		window := span{start, min(start+8*x.blockSize, gap.end)}
		if m, found := x.firstBlock(next, window); found {
			return m, true
		}
		start += 7*x.blockSize + (start-gap.start)/64
	}
	return match{}, false
}

// firstBlock returns the first indexed block in a window of next, which is at least a block long.
func (x blockIndex) firstBlock(next []byte, window span) (match, bool) {
	hash := hashBlock(next[window.start:][:x.blockSize])
	for start := window.start; ; start++ {
		end := start + x.blockSize
		if slot := x.slots[hash>>x.shift]; slot.check == checkOf(hash) && slot.end != 0 {
			oldStart := int(slot.end) - x.blockSize
			if bytes.Equal(x.old[oldStart:slot.end], next[start:end]) {
				return match{oldStart, start, x.blockSize}, true
			}
		}
		if end == window.end {
			return match{}, false
		}
		hash = (hash - uint64(next[start])*x.firstWeight + uint64(next[end])) * hashBase
	}
}

func commonPrefix(a, b []byte) int {
	return syntax.CommonPrefix(syntax.AsString(a), syntax.AsString(b))
}

func commonSuffix(a, b []byte) int {
	return syntax.CommonSuffix(syntax.AsString(a), syntax.AsString(b))
}
