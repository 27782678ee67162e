package file_test

import (
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/stateup/stateup/apply/store"
	"github.com/stateup/stateup/apply/store/file"
	"github.com/stateup/stateup/apply/store/storetest"
	"github.com/stateup/stateup/scripts/testkit"
)

// A large state is mapped, so a writer that ignores the lock can pull it from under us.
func TestStateChangedInPlaceIsAnError(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("files are not mapped on Windows")
	}
	for what, use := range map[string]store.Change{
		"reading it": func(old store.Version) (store.Write, error) {
			return storetest.Pieces([]byte{old.Bytes[len(old.Bytes)-1]})
		},
		"writing it": func(old store.Version) (store.Write, error) { return storetest.Pieces(old.Bytes[1:]) },
		"neither":    storetest.SetTo("new"),
	} {
		d := testkit.NewDir(t)
		d.Write("s", strings.Repeat("x", 1<<20))
		outcome, err := file.New(d.File("s")).Update(t.Context(), 0, func(old store.Version) (store.Write, error) {
			testkit.Check(t, os.Truncate(d.File("s"), 1))
			return use(old)
		})
		if outcome != store.NotWritten || err == nil || len(d.Temporaries()) > 0 {
			t.Errorf("%s: the outcome is %v, and the error %v", what, outcome, err)
		}
		d.Holds("s", "x")
	}
}

func TestLinkIsFollowedFromWhereItReallyIs(t *testing.T) {
	d := testkit.NewDir(t)
	testkit.Check(t, os.MkdirAll(d.File("real/inner"), 0o755))
	testkit.Check(t, os.Symlink("real/inner", d.File("alias")))
	testkit.Check(t, os.Symlink("../state", d.File("real/inner/dangling")))
	storetest.MustWrite(t, file.New(d.File("alias/dangling")), storetest.Increment)
	d.Holds("real/state", "1")
	d.Holds("real/state.lock", "")

	testkit.Check(t, os.Symlink("loop", d.File("loop")))
	if _, err := file.New(d.File("loop")).Update(t.Context(), 0, storetest.Increment); err == nil {
		t.Error("a loop of links was accepted")
	}
}
