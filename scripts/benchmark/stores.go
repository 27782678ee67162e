//go:build unix

package main

import (
	"fmt"
	"log"
	"os/exec"
	"path/filepath"
	"time"
)

func stores() {
	locations := [][2]string{{"directory", "store"}}
	for _, program := range []string{"valkey-server", "redis-server"} {
		if installed(program) {
			socket := must(filepath.Abs("server.sock"))
			server := exec.Command(program, "--port", "0", "--unixsocket", socket, "--save", "", "--appendonly", "yes", "--appendfsync", "always")
			check(server.Start())
			defer func() { check(server.Process.Kill()) }()
			time.Sleep(time.Second)
			locations = append(locations, [2]string{program + ", syncing always", "unix://" + socket})
			break
		}
	}
	const each = 100
	header("Commits a second, from 16 writers", "on one state", "on 16 states")
	for _, location := range locations {
		rate := func(state func(writer int) string) string {
			took := inParallel(each, func(writer int) []string {
				return []string{"stateup", "apply", state(writer), counterUpdate, "--store", location[1]}
			})
			return fmt.Sprintf("%.0f", 16*each/took.Seconds())
		}
		row(location[0], rate(func(int) string { return "@one" }), rate(func(writer int) string { return fmt.Sprint("@many/", writer) }))
		if counter("@one", "--store", location[1]) != 16*each {
			log.Panic("updates were lost")
		}
	}
	fmt.Println()
	for _, users := range []int{smallUsers, mediumUsers} {
		state := recommender(users)
		save("s.json", state)
		with := newContender("with", "stateup", "apply", "s.json", counterUpdate)
		without := newContender("without", "stateup-files-only", "apply", "s.json", counterUpdate)
		race(501, with, without)
		atMost(fmt.Sprintf("a call on a file of %d KB, over one without the Valkey client linked", len(state)/1000), ratio(with.took, without.took), 1.05)
	}
}
