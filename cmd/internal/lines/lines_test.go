package lines_test

import (
	"fmt"
	"testing"

	"github.com/stateup/stateup/cmd/internal/lines"
	"github.com/stateup/stateup/scripts/testkit"
)

func TestLinesAreTheSameHoweverTheyArrive(t *testing.T) {
	const input = "\uFEFFone\r\n\n\uFEFFt\rwo\r\r\nlast\r"
	const want = `1"one"2""3"\ufefft\rwo\r"4"last\r"`
	for size := 1; size <= len(input); size++ {
		var cutter lines.Cutter
		got := ""
		for at := 0; at < len(input)+size; at += size {
			part := input[min(at, len(input)):min(at+size, len(input))]
			for number, line := range testkit.Must(cutter.Add([]byte(part), part == "")).All() {
				got += fmt.Sprintf("%d%q", number, line)
			}
		}
		if got != want {
			t.Errorf("in parts of %d, the lines are %s", size, got)
		}
	}
}
