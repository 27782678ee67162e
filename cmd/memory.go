package cmd

import (
	"runtime"
	"runtime/debug"
)

// collectLate puts the first garbage collection off until the heap is 256 MB.
// Most calls are short, and keep nearly all that they allocate. The function
// that it returns brings back Go's usual pace, for a call that runs for days.
func collectLate() (collectAsUsual func()) {
	const untilFirst, afterFirst = 6400, 400 // percent; Go starts from 4 MB at 100
	usual := debug.SetGCPercent(untilFirst)
	cleanup := runtime.AddCleanup(new(*byte), func(percent int) { debug.SetGCPercent(percent) }, afterFirst)
	return func() {
		cleanup.Stop()
		debug.SetGCPercent(usual)
	}
}
