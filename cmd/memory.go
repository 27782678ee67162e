package cmd

import (
	"os"
	"runtime"
	"runtime/debug"
	"sync"
)

// userPacesCollector reports whether GOGC or GOMEMLIMIT is set. Whoever sets one gets just what it says.
func userPacesCollector() bool { return os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" }

// paceCollector lets the heap grow by 8 MB between collections, or by half if
// that is more. So a small call never collects, and a large one wastes little.
func paceCollector() {
	if !userPacesCollector() {
		paceFor(0)
	}
}

func paceFor(heapSize uint64) {
	const (
		leastGrowth = 8 << 20
		// Go takes the heap to be at least 4 MB, of which this is leastGrowth.
		mostPercent  = 200
		leastPercent = 50
	)
	percent := min(100*leastGrowth/max(heapSize, 1), mostPercent)
	debug.SetGCPercent(max(int(percent), leastPercent))
	runtime.AddCleanup(new(*byte), func(struct{}) { // runs after the next collection
		var stats runtime.MemStats
		runtime.ReadMemStats(&stats)
		paceFor(stats.HeapAlloc)
	}, struct{}{})
}

// The sizes from which useHugePages pays.
const (
	largeInput = 1 << 20
	largeState = 8 << 20
)

// useHugePages puts the next part of the heap on huge pages, where the system has
// them. Page faults are otherwise a fifth of a batch's time, and most of a large copy's.
var useHugePages = sync.OnceFunc(func() {
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	// After a collection, Go might clear the block, and so make all of it resident.
	if stats.NumGC > 0 || userPacesCollector() || !hasHugePages() {
		return
	}
	adviseHugePages(make([]byte, 128<<20))
	runtime.GC() // frees the block untouched, and Go then takes from it
})
