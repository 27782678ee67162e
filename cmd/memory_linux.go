package cmd

import (
	"bytes"
	"os"

	"golang.org/x/sys/unix"
)

// hasHugePages reports whether advice would change anything, and there is room to reserve memory for it.
func hasHugePages() bool {
	var data unix.Rlimit
	if unix.Getrlimit(unix.RLIMIT_DATA, &data) != nil || data.Cur < 1<<30 {
		return false
	}
	setting, _ := os.ReadFile("/sys/kernel/mm/transparent_hugepage/enabled")
	return bytes.Contains(setting, []byte("[madvise]"))
}

func adviseHugePages(block []byte) {
	_ = unix.Madvise(block, unix.MADV_HUGEPAGE) // only a hint
}
