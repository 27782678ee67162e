//go:build tiny

package tree

// With these, the tests' small states take the ways of large ones.
const (
	blockSize       = 12
	maxBlockNodes   = 2
	smallObject     = 1
	smallRanking    = 1
	indexLookupCost = -1000
	keptNodes       = 0
)
