package history

import (
	"fmt"
	"hash/crc32"

	"github.com/stateup/stateup/apply/store"
)

// checksum tells versions of a state apart: their length, a colon, and their
// CRC-32. That guards against accidents, which is all that it has to.
type checksum string

func checksumOf(pieces ...[]byte) checksum {
	return checksum(fmt.Sprintf("%d:%08x", sizeOf(pieces), crcOf(pieces...)))
}

func crcOf(pieces ...[]byte) uint32 {
	var crc uint32
	for _, piece := range pieces {
		crc = crc32.Update(crc, crc32.IEEETable, piece)
	}
	return crc
}

func sizeOf(pieces [][]byte) int64 {
	var size int64
	for _, piece := range pieces {
		size += int64(len(piece))
	}
	return size
}

// textOf returns a version's bytes. A missing state is an empty one, so deleting
// the file is a write like any other.
func textOf(version store.Version) []byte {
	if !version.Exists {
		return []byte("{}\n")
	}
	return version.Bytes
}
