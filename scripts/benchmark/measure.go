//go:build unix

package main

import (
	"bytes"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// contender is one command to time.
type contender struct {
	name  string
	argv  []string
	reset func() // if set, runs untimed before each run
	took  time.Duration
}

func newContender(name string, argv ...string) *contender { return &contender{name: name, argv: argv} }

func installed(program string) bool {
	_, err := exec.LookPath(program)
	return err == nil
}

// run runs a command that must succeed, with its output on the null device.
func run(argv ...string) time.Duration {
	command := exec.Command(argv[0], argv[1:]...)
	started := time.Now()
	if err := command.Run(); err != nil {
		again, _ := exec.Command(argv[0], argv[1:]...).CombinedOutput()
		log.Fatalf("%q: %v\n%.2000s", argv, err, again)
	}
	return time.Since(started)
}

func output(argv ...string) string {
	command := exec.Command(argv[0], argv[1:]...)
	command.Stderr = os.Stderr
	return string(bytes.TrimSpace(must(command.Output())))
}

// race times the contenders in turn, after a round to warm up, and keeps the
// medians. Their order is shuffled, since a run is slowed by a heavy one before it.
func race(rounds int, contenders ...*contender) {
	times := make([][]time.Duration, len(contenders))
	random := rand.New(rand.NewPCG(5, 6))
	for range rounds + 1 {
		for _, i := range random.Perm(len(contenders)) {
			c := contenders[i]
			if c.reset != nil {
				c.reset()
			}
			times[i] = append(times[i], run(c.argv...))
		}
	}
	for i, c := range contenders {
		c.took = median(times[i][1:])
	}
}

func median(times []time.Duration) time.Duration {
	return slices.Sorted(slices.Values(times))[len(times)/2]
}

// A child inherits the peak memory of its parent, so a fresh copy of this
// program starts the one that is measured.
const peakMode = "-peak"

func printPeak(argv []string) {
	command := exec.Command(argv[0], argv[1:]...)
	check(command.Run())
	peak := command.ProcessState.SysUsage().(*syscall.Rusage).Maxrss
	if runtime.GOOS != "darwin" {
		peak *= 1024
	}
	fmt.Println(peak)
}

// peak runs the contender once more, and returns its peak resident bytes.
func (c *contender) peak() float64 {
	if c.reset != nil {
		c.reset()
	}
	return must(strconv.ParseFloat(output(append([]string{"benchmark", peakMode}, c.argv...)...), 64))
}

func ratio(a, b time.Duration) float64 { return float64(a) / float64(b) }

func millis(d time.Duration) string { return fmt.Sprintf("%.2f ms", d.Seconds()*1000) }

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
