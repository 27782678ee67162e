package file

import (
	"io/fs"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

const (
	mapAtOnce      = unix.MAP_POPULATE
	errNoAttribute = unix.ENODATA
)

func changeTime(info fs.FileInfo) time.Time { return time.Unix(details(info).Ctim.Unix()) }

func accessTime(info fs.FileInfo) time.Time { return time.Unix(details(info).Atim.Unix()) }

func birthTime(file *openFile) (born time.Time, known bool) {
	var status unix.Statx_t
	err := unix.Statx(int(file.Fd()), "", unix.AT_EMPTY_PATH, unix.STATX_BTIME, &status)
	known = err == nil && status.Mask&unix.STATX_BTIME != 0 && status.Btime.Sec > 0
	return time.Unix(status.Btime.Sec, int64(status.Btime.Nsec)), known
}

func groupOfNewFiles(folder fs.FileInfo) uint32 {
	if folder.Mode()&fs.ModeSetgid != 0 {
		return details(folder).Gid
	}
	return uint32(os.Getegid())
}

func renameExclusive(from, to string) error {
	return unix.Renameat2(unix.AT_FDCWD, from, unix.AT_FDCWD, to, unix.RENAME_NOREPLACE)
}

// startWriteBack is only a hint. It does not wait, so it leaves any error for Sync to report.
func startWriteBack(file *os.File) {
	const wholeFile = 0
	_ = unix.SyncFileRange(int(file.Fd()), 0, wholeFile, unix.SYNC_FILE_RANGE_WRITE)
}
