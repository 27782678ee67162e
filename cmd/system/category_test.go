//go:build linux

package system

import (
	"encoding/json"
	"math/rand/v2"
	"os"
	"os/exec"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/stateup/stateup/scripts/testkit"
)

type settings struct {
	Search           string
	Required, Filter []string
	Append           bool
}

type category struct {
	Node       string
	Own, Built settings
}

// rebuilt computes a node from nothing but every node's own settings.
func rebuilt(nodes []category, id string) (built settings) {
	own := nodes[slices.IndexFunc(nodes, func(c category) bool { return c.Node == id })].Own
	if strings.Contains(id, "/") {
		built = rebuilt(nodes, path.Dir(id))
	}
	if own.Search != "" {
		built.Search = own.Search
	}
	if own.Required != nil && !own.Append {
		built.Required = nil
	}
	built.Required, built.Filter = slices.Concat(built.Required, own.Required), nil
	for _, other := range nodes {
		if strings.HasPrefix(other.Node+"/", id+"/") {
			built.Filter = append(built.Filter, other.Own.Filter...)
		}
	}
	built.Filter = slices.Compact(slices.Sorted(slices.Values(built.Filter)))
	return built
}

// killWorkers puts a stateup on PATH that kills the first three workers that
// come to commit: before the commit, or just after it.
func killWorkers(d *testkit.Dir) {
	script := `#!/bin/bash
		real=` + testkit.Must(exec.LookPath("stateup")) + `
		if [[ $* == *--skip-ok* ]]; then
			input=$(cat)
			for turn in 1 2 3; do
				[[ $input ]] && mkdir killed$turn 2>/dev/null || continue
				((turn % 2)) || "$real" "$@" <<<"$input"
				exec kill -9 $PPID
			done
			exec "$real" "$@" <<<"$input"
		fi
		exec "$real" "$@"`
	d.Write("wrapper", script)
	d.Shell("mkdir bin && install wrapper bin/stateup").Exits(0)
	d.Env = append(d.Env, "PATH="+d.File("bin")+":"+os.Getenv("PATH"))
	d.T.Cleanup(func() {
		if _, err := os.Stat(d.File("killed3")); err != nil {
			d.T.Error("the workers were not killed")
		}
	})
}

func TestCategoryTreeExample(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 5))
	var events []event
	edited := map[string]bool{}
	for range 100 {
		node := "$root"
		for range random.IntN(4) {
			node += choose(random, "/a", "/b.c", "/d")
		}
		edit := choose(random,
			event{"search": choose[any](random, nil, "text", "image")},
			event{"required": choose[any](random, nil, someWords(random)), "append": random.IntN(2) == 0},
			event{"filter": someWords(random)})
		edit["node"], events = node, append(events, edit)
		for ; node != "."; node = path.Dir(node) {
			edited[node] = true
		}
	}
	runExample(t, "category-tree", events, killWorkers, func(t *testing.T, lines []string) {
		var nodes []category
		testkit.Check(t, json.Unmarshal([]byte("["+strings.Join(lines, ",")+"]"), &nodes))
		if len(nodes) != len(edited) || len(rebuilt(nodes, "$root").Filter) == 0 {
			t.Errorf("there are %d nodes, want %d, with filters", len(nodes), len(edited))
		}
		for _, node := range nodes {
			got, want := node.Built, rebuilt(nodes, node.Node)
			if got.Search != want.Search || !slices.Equal(got.Required, want.Required) || !slices.Equal(got.Filter, want.Filter) {
				t.Errorf("%s is %+v, want %+v", node.Node, got, want)
			}
		}
	})
}
