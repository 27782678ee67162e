//go:build unix

package main

import (
	"bytes"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
)

// stateupApply is `stateup apply` on the file stateup.json.
func stateupApply(arguments ...string) *contender {
	return newContender("stateup", append([]string{"stateup", "apply", "stateup.json"}, arguments...)...)
}

// viaFlock is the pipeline that stateup replaces, on the file tool.json.
func viaFlock(tool, arguments string) *contender {
	script := fmt.Sprintf("%[1]s -c %[2]s >%[1]s.tmp && sync %[1]s.tmp && mv %[1]s.tmp %[1]s.json && sync .", tool, arguments)
	return newContender(tool, "flock", tool+".json.lock", "sh", "-c", script)
}

func jqIncrement(tool string) *contender {
	return viaFlock(tool, "'."+counterPath+" += 1' "+tool+".json")
}

func jqTools() []string {
	return slices.DeleteFunc([]string{"jaq", "jq", "gojq"}, func(tool string) bool { return !installed(tool) })
}

// python is one of the jobs of peer.py, on the file python3.json.
func python(job, updates string) *contender {
	// Past any wrapper script, which would be timed too.
	interpreter := output("python3", "-c", "import sys; print(sys.executable)")
	script := filepath.Join(filepath.Dir(must(exec.LookPath("benchmark"))), "peer.py")
	return newContender("python3", interpreter, script, job, "python3.json", updates)
}

// agree stops the run unless each peer's file holds the same value as ours.
// Python judges that, so that stateup does not check itself.
func agree(ours *contender, peers ...*contender) {
	const sameValue = "import json,sys; sys.exit(json.load(open(sys.argv[1])) != json.load(open(sys.argv[2])))"
	ourText := bytes.TrimSpace(must(os.ReadFile(ours.file())))
	for _, peer := range peers {
		if bytes.Equal(ourText, bytes.TrimSpace(must(os.ReadFile(peer.file())))) {
			continue
		}
		if exec.Command("python3", "-c", sameValue, ours.file(), peer.file()).Run() != nil {
			log.Fatalf("%s and %s disagree", peer.file(), ours.file())
		}
	}
}

// counter reads the counter that counterUpdate adds to.
func counter(state string, flags ...string) int {
	return must(strconv.Atoi(output(append([]string{"stateup", "get", state, counterPath, "--default", "0"}, flags...)...)))
}
