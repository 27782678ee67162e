//go:build unix

package main

import (
	"bytes"
	"context"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strconv"
	"sync"
	"syscall"
	"time"
)

// contender is one command to time.
type contender struct {
	name  string
	argv  []string
	reset func() // runs untimed before each run

	// What race measured.
	took      time.Duration // the median by the clock
	processor time.Duration // the median of user and system time
	peak      float64       // resident bytes
}

func newContender(name string, argv ...string) *contender {
	return &contender{name: name, argv: argv, reset: func() {}}
}

// file is where the contender keeps its state.
func (c *contender) file() string { return c.name + ".json" }

// startEachRunFrom gives each contender a fresh copy of the state before every run.
func startEachRunFrom(state string, contenders ...*contender) {
	save("state.json", state) // stays as it is, for whoever keeps the inputs
	for _, c := range contenders {
		c.reset = func() { save(c.file(), state) }
	}
}

func installed(program string) bool {
	_, err := exec.LookPath(program)
	return err == nil
}

// run runs a command that must succeed, with its output on the null device.
func run(argv ...string) *os.ProcessState {
	command := exec.Command(argv[0], argv[1:]...)
	if err := command.Run(); err != nil {
		again, _ := exec.Command(argv[0], argv[1:]...).CombinedOutput()
		log.Fatalf("%q: %v\n%.2000s", argv, err, again)
	}
	return command.ProcessState
}

func output(argv ...string) string {
	command := exec.Command(argv[0], argv[1:]...)
	command.Stderr = os.Stderr
	return string(bytes.TrimSpace(must(command.Output())))
}

// finishesWithin runs the contender once, and stops it at the limit.
func (c *contender) finishesWithin(limit time.Duration) bool {
	c.reset()
	ctx, cancel := context.WithTimeout(context.Background(), limit)
	defer cancel()
	_ = exec.CommandContext(ctx, c.argv[0], c.argv[1:]...).Run() // a failure shows in the race
	return ctx.Err() == nil
}

// race times the contenders in turn, and keeps the medians. Their order is
// shuffled, since a run is slowed by a heavy one before it. An untimed round
// comes first, which measures memory and warms the caches. It also leaves the
// lock files, so that every timed run finds the same things in the folder.
func race(rounds int, contenders ...*contender) {
	if *fixedRounds > 0 {
		rounds = *fixedRounds
	}
	for _, c := range contenders {
		c.reset()
		c.peak = must(strconv.ParseFloat(output(append([]string{"benchmark", peakMode}, c.argv...)...), 64))
	}
	took := make([][]time.Duration, len(contenders))
	processor := make([][]time.Duration, len(contenders))
	random := rand.New(rand.NewPCG(5, 6))
	for range rounds {
		for _, i := range random.Perm(len(contenders)) {
			contenders[i].reset()
			started := time.Now()
			process := run(contenders[i].argv...)
			took[i] = append(took[i], time.Since(started))
			processor[i] = append(processor[i], process.UserTime()+process.SystemTime())
		}
	}
	for i, c := range contenders {
		c.took = median(took[i])
		c.processor = median(processor[i])
	}
}

func median(times []time.Duration) time.Duration {
	return slices.Sorted(slices.Values(times))[len(times)/2]
}

// inParallel has 16 writers run their commands, and returns how long all took.
func inParallel(each int, argv func(writer int) []string) time.Duration {
	var group sync.WaitGroup
	started := time.Now()
	for writer := range 16 {
		group.Go(func() {
			for range each {
				run(argv(writer)...)
			}
		})
	}
	group.Wait()
	return time.Since(started)
}

// A child inherits the peak memory of its parent, so a fresh copy of this
// program starts the one that is measured.
const peakMode = "-peak"

func printPeak(argv []string) {
	peak := int64(run(argv...).SysUsage().(*syscall.Rusage).Maxrss) //nolint:unconvert // it is an int32 on some systems
	if runtime.GOOS != "darwin" {
		peak *= 1024
	}
	fmt.Println(peak)
}
