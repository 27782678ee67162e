//go:build !tiny

package tree

const (
	// blockSize is the length at which a run of members becomes a block, and a
	// single member gets a node at once. Opening anything reads about this much
	// again, however deep it lies.
	blockSize = 4096
	// maxBlockNodes bounds the nodes that one insertion or removal moves.
	maxBlockNodes = 512
	// smallObject is the size up to which comparing keys one by one is quickest.
	smallObject = 16
	// smallRanking is the size up to which ranking an object anew is cheap enough.
	smallRanking = 64
	// indexLookupCost is about what asking a value index takes, in nanoseconds.
	indexLookupCost = 300
	// keptNodes is how many nodes a tree may have before Visit takes its own back.
	keptNodes = 1 << 15
)
