package file

import (
	"errors"
	"runtime/debug"
)

var errChangedUnderUs = errors.New("the state changed while it was being read: another program wrote to it in place, without the lock")

// catchFaults runs use, and turns the fault from a mapped file that somebody
// has truncated into an error. It covers only the calling goroutine.
func catchFaults(use func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if cause := recover(); cause != nil {
			if _, isFault := cause.(interface{ Addr() uintptr }); !isFault {
				panic(cause)
			}
			err = errChangedUnderUs
		}
	}()
	return use()
}
