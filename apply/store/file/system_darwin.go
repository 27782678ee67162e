package file

import (
	"os"

	"golang.org/x/sys/unix"
)

const (
	mapAtOnce      = 0
	errNoAttribute = unix.ENOATTR
)

func startWriteBack(*os.File, int, int) {}
