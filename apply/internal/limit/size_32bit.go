//go:build 386 || arm || mips || mipsle

package limit

// MaxSize is the most bytes in a state, a result or a source of updates. All three,
// and the buffers that they grow in, must fit in about 3 GiB of addresses.
const MaxSize = 256 << 20

const maxSizeText = "256 MiB"
