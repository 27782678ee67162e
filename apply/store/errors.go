package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
)

// ErrTimeout is wrapped by the error for a wait for other writers that ran out.
var ErrTimeout = errors.New("timed out")

// Failed words a failed step of I/O as "doing: cause", without the system call's
// own name and path. It returns nil for nil.
func Failed(doing string, err error) error {
	if err == nil {
		return nil
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	} else if linkErr, ok := errors.AsType[*os.LinkError](err); ok {
		err = linkErr.Err
	}
	return fmt.Errorf("%s: %w", doing, err)
}
