//go:build linux

package system

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stateup/stateup/scripts/testkit"
)

func TestStatFitsTheTerminal(t *testing.T) {
	testkit.NeedPrograms(t, "script", "stty")
	d := testkit.NewDir(t)
	d.Write("s.json", `{"users":{"u812":{"feed":{"seen":[`+strings.Repeat("1,", 50_000)+`1]}}},"score":[`+strings.Repeat("1,", 20_000)+`"1",null,null]}`)
	for width, hasBars := range map[int]bool{34: false, 56: false, 80: true, 200: true} {
		command := fmt.Sprintf("stty cols %d; stateup stat s.json", width)
		screen := d.Command("env", "NO_COLOR=1", "SHELL=/bin/sh", "script", "-qc", command, "/dev/null").Finish().Output()
		for line := range strings.Lines(screen) {
			if utf8.RuneCountInString(strings.TrimRight(line, "\r\n")) > width {
				t.Errorf("%q does not fit in %d columns", line, width)
			}
		}
		for _, fragment := range []string{"users.u812.feed.seen", "50,001 numbers", "such as score.20000"} {
			if !strings.Contains(screen, fragment) {
				t.Errorf("in %d columns, there is no %q:\n%s", width, fragment, screen)
			}
		}
		if strings.Contains(screen, "█") != hasBars {
			t.Errorf("in %d columns, bars should be %v:\n%s", width, hasBars, screen)
		}
	}
}
