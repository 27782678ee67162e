package spool

import (
	"io"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/stateup/stateup/scripts/testkit"
)

func TestTextComesBackInOrder(t *testing.T) {
	folder := t.TempDir()
	for _, temporary := range []string{folder, folder + "/missing"} {
		t.Setenv("TMPDIR", temporary)
		var s Spool
		for _, size := range []int{2*memoryLimit + 100, 100, 0} {
			var want strings.Builder
			for i := 0; want.Len() < size; i++ {
				line := strconv.Itoa(i) + " is a line\n"
				want.WriteString(line)
				s.Add(line)
			}
			testkit.Check(t, s.Err())
			if got := testkit.Must(io.ReadAll(s.Reader())); string(got) != want.String() || s.IsEmpty() != (size == 0) {
				t.Errorf("in %s, %d bytes came back as %d", temporary, want.Len(), len(got))
			}
			if temporary == folder && len(s.recent) > memoryLimit {
				t.Errorf("%d bytes are in memory", len(s.recent))
			}
			s.Reset()
		}
	}
	if left := testkit.Must(os.ReadDir(folder)); len(left) > 0 {
		t.Errorf("%v was left", left)
	}
}
