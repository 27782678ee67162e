//go:build !(386 || arm || mips || mipsle)

package limit

// MaxSize is the most bytes in a state, a result or a source of updates.
const MaxSize = 2 << 30

const maxSizeText = "2 GiB"
