//go:build unix

// Benchmark is the body of scripts/bench, which runs it in a scratch directory
// with the programs on PATH. A peer whose result differs from stateup's ends
// the run, so no figure is printed for a wrong answer.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
)

// section is a group of workloads under one heading.
type section struct {
	name      string
	columns   []string // set if each workload prints a row of one table
	workloads []workload
}

// workload makes its inputs in the current folder, which is its own and starts
// empty. Then it times its contenders and prints the figures.
type workload struct {
	name string
	run  func()
}

// sections lists what the benchmark runs, in order.
func sections() []section {
	return []section{
		incrementSection(),
		single("writers", writers),
		batchSection(),
		recordsSection(),
		single("deadlines", deadlines),
		single("verbs", verbs),
		statSection(),
		single("follow", follow),
		single("each", each),
		single("reply", reply),
		historySection(),
		scalingSection(),
		quadraticSection(),
		memorySection(),
		shapesSection(),
		storesSection(),
	}
}

// single returns a section of one workload.
func single(name string, run func()) section {
	return section{name: name, workloads: []workload{{name: "all", run: run}}}
}

var (
	listOnly    = flag.Bool("list", false, "print the names of the workloads")
	keepInputs  = flag.Bool("keep", false, "leave each workload's folder in place")
	fixedRounds = flag.Int("rounds", 0, "time each contender this often, whatever its workload asks for")
)

func main() {
	log.SetFlags(0)
	if len(os.Args) > 2 && os.Args[1] == peakMode {
		printPeak(os.Args[2:])
		return
	}
	flag.Parse()
	for _, section := range choose(sections(), flag.Args()) {
		if *listOnly {
			section.list()
		} else {
			section.run()
		}
	}
}

// choose keeps what the names select: each is SECTION or SECTION/WORKLOAD.
// No names select everything.
func choose(all []section, names []string) []section {
	if len(names) == 0 {
		return all
	}
	var chosen []section
	var known []string
	for _, section := range all {
		known = append(known, section.name)
		var wanted []workload
		for _, workload := range section.workloads {
			fullName := section.name + "/" + workload.name
			known = append(known, fullName)
			if slices.Contains(names, section.name) || slices.Contains(names, fullName) {
				wanted = append(wanted, workload)
			}
		}
		if len(wanted) > 0 {
			section.workloads = wanted
			chosen = append(chosen, section)
		}
	}
	for _, name := range names {
		if !slices.Contains(known, name) {
			log.Fatalf("no section or workload is named %q; --list prints their names", name)
		}
	}
	return chosen
}

func (s section) list() {
	for _, workload := range s.workloads {
		fmt.Println(s.name + "/" + workload.name)
	}
}

func (s section) run() {
	fmt.Printf("\n## %s\n", s.name)
	if len(s.columns) > 0 {
		header(s.columns...)
	}
	top := must(os.Getwd())
	for _, workload := range s.workloads {
		folder := filepath.Join(top, s.name, workload.name)
		check(os.RemoveAll(folder))
		check(os.MkdirAll(folder, 0o755))
		check(os.Chdir(folder))
		workload.run()
		check(os.Chdir(top))
		if !*keepInputs {
			check(os.RemoveAll(folder))
		}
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
