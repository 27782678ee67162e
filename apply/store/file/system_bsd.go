//go:build darwin || freebsd

package file

import (
	"io/fs"
	"os"
	"time"
)

const mapAtOnce = 0

func changeTime(info fs.FileInfo) time.Time { return time.Unix(details(info).Ctimespec.Unix()) }

func accessTime(info fs.FileInfo) time.Time { return time.Unix(details(info).Atimespec.Unix()) }

func birthTime(file *openFile) (born time.Time, known bool) {
	born = time.Unix(details(file.info).Birthtimespec.Unix())
	return born, born.Unix() > 0
}

func groupOfNewFiles(folder fs.FileInfo) uint32 { return details(folder).Gid }

func startWriteBack(*os.File) {}
