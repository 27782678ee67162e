//go:build unix

package main

import "fmt"

// statSection times stat against a get of one value, on the large state and on each shape.
func statSection() section {
	s := section{name: "stat", columns: []string{"State", "size", "get", "stat", "stat over get", "peak memory"}}
	large := shape{"93MB", func() string { return recommender(largeUsers) }}
	for _, shape := range append([]shape{large}, shapes...) {
		s.workloads = append(s.workloads, workload{shape.name, shape.runStat})
	}
	return s
}

func (s shape) runStat() {
	state := s.state()
	save("state.json", state)
	get := newContender("get", "stateup", "get", "state.json", counterPath)
	stat := newContender("stat", "stateup", "stat", "state.json")
	race(9, get, stat)
	cost := ratio(stat.took, get.took)
	judged := fmt.Sprintf("%s (at most 3×: %s)", times(cost), verdict(cost <= 3))
	row(s.name, megabytes(float64(len(state))), millis(get.took), millis(stat.took), judged, megabytes(stat.peak))
}
