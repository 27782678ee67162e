package file

import (
	"io/fs"
	"os"

	"golang.org/x/sys/windows"
)

const neverBlock = 0

func fileNumber(fs.FileInfo) uint64 { return 0 }

// mapFile declines: a mapped file could not be replaced.
func mapFile(*os.File, int) *contents { return nil }

func startWriteBack(*os.File, int, int) {}

// syncFolder does nothing: Windows has no call for it.
func syncFolder(string) error { return nil }

// copyAccess gives file the access list of the state at path.
func copyAccess(file *os.File, path string, _ fs.FileInfo, _ fs.FileMode) error {
	descriptor, err := windows.GetNamedSecurityInfo(path, windows.SE_FILE_OBJECT, windows.DACL_SECURITY_INFORMATION)
	if err != nil || descriptor == nil {
		return err
	}
	list, _, err := descriptor.DACL()
	if err != nil {
		return err
	}
	control, _, err := descriptor.Control()
	if err != nil {
		return err
	}
	parts := windows.SECURITY_INFORMATION(windows.DACL_SECURITY_INFORMATION)
	if control&windows.SE_DACL_PROTECTED != 0 {
		parts |= windows.PROTECTED_DACL_SECURITY_INFORMATION
	}
	return windows.SetNamedSecurityInfo(file.Name(), windows.SE_FILE_OBJECT, parts, nil, nil, list, nil)
}
