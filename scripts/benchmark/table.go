//go:build unix

package main

import (
	"fmt"
	"strings"
	"time"
)

func ratio(a, b time.Duration) float64 { return float64(a) / float64(b) }

func millis(d time.Duration) string { return fmt.Sprintf("%.2f ms", d.Seconds()*1000) }

func megabytes(size float64) string { return fmt.Sprintf("%.1f MB", size/1e6) }

func times(ratio float64) string { return fmt.Sprintf("%.2f×", ratio) }

func row(cells ...string) { fmt.Println("| " + strings.Join(cells, " | ") + " |") }

func header(cells ...string) {
	fmt.Println()
	row(cells...)
	fmt.Println(strings.Repeat("|---", len(cells)) + "|")
}

func verdict(met bool) string {
	if met {
		return "met"
	}
	return "MISSED"
}

func atLeast(what string, got, want float64) {
	fmt.Printf("- %s: %s (at least %g×: %s)\n", what, times(got), want, verdict(got >= want))
}

func atMost(what string, got, want float64) {
	fmt.Printf("- %s: %s (at most %g×: %s)\n", what, times(got), want, verdict(got <= want))
}

// printResults prints a table of contenders that have raced, against the first.
func printResults(title string, contenders ...*contender) {
	header(title, "median", "against "+contenders[0].name, "processor time", "peak memory")
	for _, c := range contenders {
		row(c.name, millis(c.took), times(ratio(c.took, contenders[0].took)), millis(c.processor), megabytes(c.peak))
	}
	fmt.Println()
}
