// Package testkit is what the tests of several packages share: the real binary,
// real servers, and the rule for skipping.
package testkit

import (
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"testing"
)

// Skip skips a test that this machine cannot run. CI sets STATEUP_TEST_ALL, and
// there it fails.
func Skip(t testing.TB, reason string) {
	t.Helper()
	if os.Getenv("STATEUP_TEST_ALL") != "" {
		t.Fatal("STATEUP_TEST_ALL is set, but this test " + reason)
	}
	// Without -v, go test would not say so. scripts/test prints this file.
	if list, err := os.OpenFile(os.Getenv("STATEUP_TEST_SKIPS"), os.O_WRONLY|os.O_APPEND, 0); err == nil {
		test, _, _ := strings.Cut(t.Name(), "/")
		fmt.Fprintf(list, "skipped: %s %s\n", test, reason)
		Check(t, list.Close())
	}
	t.Skip(reason)
}

// NeedPrograms skips unless all of the programs are on PATH.
func NeedPrograms(t testing.TB, programs ...string) {
	t.Helper()
	for _, program := range programs {
		if _, err := exec.LookPath(program); err != nil {
			Skip(t, "needs "+program+" on PATH")
		}
	}
}

// NeedRoot skips unless the test runs as root on Linux.
func NeedRoot(t testing.TB) {
	t.Helper()
	if runtime.GOOS != "linux" || os.Geteuid() != 0 {
		Skip(t, "needs root on Linux")
	}
}

// Check ends the test on an error.
func Check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Must is for errors that only a broken machine or a broken test gives.
func Must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
