package diff

import (
	"github.com/aymanbagabas/go-udiff/lcs"

	"github.com/stateup/stateup/apply/internal/tree"
)

// alignRecords splits each stretch in which records were both changed, and added
// or removed. Paired by position there, a record would be rewritten into its
// neighbour, and be left with that one's comments and layout.
func alignRecords(hunks []lcs.Diff, olds, news []tree.Entry) []lcs.Diff {
	var split []lcs.Diff
	for _, hunk := range hunks {
		before, after := olds[hunk.Start:hunk.End], news[hunk.ReplStart:hunk.ReplEnd]
		oldNames, newNames, found := identify(before, after)
		if !found {
			split = append(split, hunk)
			continue
		}
		for _, part := range align(oldNames, newNames) {
			split = append(split, offset(part, hunk))
		}
	}
	return split
}

// identify looks for a member, such as an id, by which most old records are found
// again among the new ones. It returns the hashes of that member.
func identify(olds, news []tree.Entry) (oldNames, newNames []rune, found bool) {
	const maxCandidates = 4 // what names a record nearly always comes early in it
	if len(olds) == 0 || len(news) == 0 || len(olds) == len(news) || !olds[0].Value.Is(tree.Object) {
		return nil, nil, false
	}
	tried, best := 0, 0
	for key := range olds[0].Value.Members {
		before, after := memberHashes(olds, key), memberHashes(news, key)
		if shared := countShared(before, after); shared > best {
			oldNames, newNames, best = before, after, shared
		}
		tried++
		if tried == maxCandidates {
			break
		}
	}
	return oldNames, newNames, best > 0
}

// memberHashes takes a record that lacks the member as a whole.
func memberHashes(records []tree.Entry, key string) []rune {
	hashes := make([]rune, len(records))
	for i, record := range records {
		name := record.Value.Child(key)
		if name.Kind() == tree.Missing {
			name = record.Value
		}
		hashes[i] = rune(tree.Hash(name))
	}
	return hashes
}

// countShared counts the hashes that each side has exactly once.
func countShared(a, b []rune) int {
	counts := make(map[rune][2]int, len(a))
	for side, hashes := range [2][]rune{a, b} {
		for _, hash := range hashes {
			count := counts[hash]
			count[side]++
			counts[hash] = count
		}
	}
	shared := 0
	for _, count := range counts {
		if count == [2]int{1, 1} {
			shared++
		}
	}
	return shared
}
