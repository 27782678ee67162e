package cmd

import (
	"os"
	"runtime"
	"runtime/debug"
)

// collectLate puts the first garbage collection off until the heap is 48 MB.
// Most calls are short, and keep nearly all that they allocate. The function
// that it returns brings back Go's usual pace, for a call that runs for days.
// Whoever sets GOGC or GOMEMLIMIT gets just what they say.
func collectLate() (collectAsUsual func()) {
	if userPacesCollector() {
		return func() {}
	}
	const untilFirst = 1200 // percent; Go starts from 4 MB at 100
	usual := debug.SetGCPercent(untilFirst)
	collectAsUsual = func() { debug.SetGCPercent(usual) }
	runtime.AddCleanup(new(*byte), func(restore func()) { restore() }, collectAsUsual)
	return collectAsUsual
}

func userPacesCollector() bool { return os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" }

// newHeadroom returns memory to keep and never touch. The collector takes it for
// live, and so runs less often. It is for a call that commits again and again:
// each commit drops a copy of the state, and a small heap would be collected each time.
func newHeadroom() []byte {
	if userPacesCollector() {
		return nil
	}
	return make([]byte, 16<<20)
}
