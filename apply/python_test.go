package apply_test

import (
	"os/exec"
	"strconv"
	"strings"
	"testing"

	"github.com/stateup/stateup/scripts/testkit"
)

// The comparison is of bytes, so it also covers how floats are written.
func TestCoreCommandsAgreeWithCPython(t *testing.T) {
	testkit.NeedPrograms(t, "python3")
	cases := strings.Split(strings.TrimSpace(string(testkit.Must(exec.Command("python3", "../testdata/oracle.py").Output()))), "\n")
	if len(cases) < 1000 {
		t.Fatalf("there are only %d cases", len(cases))
	}
	for _, line := range cases {
		fields := strings.Split(line, "\t")
		result, report := mustApply(t, fields[0], fields[1])
		if result != fields[2] || strconv.Itoa(len(report.Warnings)) != fields[3] {
			t.Fatalf("%.2000s\nwith %.2000s\ngave %.2000s and %v\nwant %.2000s and %s warnings", fields[0], fields[1], result, report.Warnings, fields[2], fields[3])
		}
	}
}
