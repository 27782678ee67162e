package file

import (
	"os"

	"golang.org/x/sys/unix"
)

const (
	mapAtOnce      = unix.MAP_POPULATE
	errNoAttribute = unix.ENODATA
)

// startWriteBack is only a hint. It does not wait, so it leaves any error for Sync to report.
func startWriteBack(file *os.File, offset, size int) {
	_ = unix.SyncFileRange(int(file.Fd()), int64(offset), int64(size), unix.SYNC_FILE_RANGE_WRITE)
}
