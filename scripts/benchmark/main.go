//go:build unix

// Benchmark is the body of scripts/bench, which runs it in a scratch directory
// with the programs on PATH.
package main

import (
	"fmt"
	"log"
	"os"
	"slices"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) > 2 && os.Args[1] == peakMode {
		printPeak(os.Args[2:])
		return
	}
	sections := []struct {
		name string
		run  func()
	}{
		{"increment", increment}, {"batch", batch}, {"writers", writers}, {"verbs", verbs},
		{"follow", follow}, {"scaling", scaling}, {"shapes", shapes}, {"stores", stores},
	}
	ran := 0
	for _, section := range sections {
		if len(os.Args) == 1 || slices.Contains(os.Args[1:], section.name) {
			fmt.Printf("\n## %s\n", section.name)
			section.run()
			ran++
		}
	}
	if ran < len(os.Args)-1 {
		log.Fatal("the sections are increment, batch, writers, verbs, follow, scaling, shapes and stores")
	}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
