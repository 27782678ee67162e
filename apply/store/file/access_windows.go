package file

import (
	"io/fs"
	"os"

	"golang.org/x/sys/windows"
)

func securityOf(path string) (*windows.SECURITY_DESCRIPTOR, error) {
	return windows.GetNamedSecurityInfo(path, windows.SE_FILE_OBJECT, windows.DACL_SECURITY_INFORMATION)
}

// copyAccess gives file the access list of model.
func copyAccess(file *os.File, model *openFile, _ fs.FileMode) error {
	return copyAccessList(file.Name(), model.Name())
}

func copyAccessList(path, modelPath string) error {
	descriptor, err := securityOf(modelPath)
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
	return windows.SetNamedSecurityInfo(path, windows.SE_FILE_OBJECT, parts, nil, nil, list, nil)
}

// hasAccessOf leaves a history's rights as they were when each part was made.
func hasAccessOf(_, _ *openFile, _ fs.FileMode) bool { return true }

func isMoreOpen(_, _ *openFile) (bool, error) { return false, nil }

func mayChangeAccess(fs.FileInfo) bool { return true }

func isPlanted(_, _ fs.FileInfo, _ string) bool { return false }

// restrictOutput gives a new output its source's access list, as modes mean nothing here.
func restrictOutput(file *os.File, source string) error { return copyAccessList(file.Name(), source) }

func modeWithin(_, _ string) (fs.FileMode, error) { return 0o666, nil }
