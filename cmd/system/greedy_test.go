//go:build linux

package system

import (
	"strings"
	"testing"

	"github.com/stateup/stateup/apply"
	"github.com/stateup/stateup/scripts/benchmark/greedy"
	"github.com/stateup/stateup/scripts/testkit"
)

// At a tenth of their size, these fit a tenth of the memory. Anything that is kept
// for each value, warning or change runs into the cap.
func TestGreedyUpdatesFinishOrAreRefused(t *testing.T) {
	const capped = "set -o pipefail; ulimit -d 390000; ulimit -t 60; "
	// What each prints, in lines, and a value that it leaves. The others are refused.
	finishing := map[string]struct{ lines, path, value string }{
		"extend-each":    {"0", "l[999][2999]", "0"},
		"nested-each":    {"0", "l[9][99][99][99]", "0"},
		"warnings":       {"1000000", "l[-1]", `"x"`},
		"quiet-warnings": {"0", "l[-1]", `"x"`},
		"dry-run":        {"1000000", "l[-1]", "1"},
	}
	for _, input := range greedy.Inputs(10) {
		t.Run(input.Name, func(t *testing.T) {
			d := testkit.NewDir(t)
			d.Write("s.json", input.State)
			d.Write("updates.ndjson", input.Updates)
			command := capped + "stateup apply s.json updates.ndjson " + strings.Join(input.Flags, " ")
			want, finishes := finishing[input.Name]
			if !finishes {
				d.Shell(command).Exits(1, apply.ErrTooLarge.Error())
				d.Holds("s.json", input.State)
				return
			}
			d.Shell(command + " 2>&1 | wc -l").Prints(want.lines)
			d.Stateup("get", "s.json", want.path).Prints(want.value)
		})
	}
}
