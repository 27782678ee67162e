package history_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stateup/stateup/apply"
	"github.com/stateup/stateup/apply/history"
	"github.com/stateup/stateup/apply/store/file"
	"github.com/stateup/stateup/apply/txn"
	"github.com/stateup/stateup/scripts/testkit"
)

// fixture is the tracked state s.json, on a clock that the test moves.
type fixture struct {
	d      *testkit.Dir
	handle *txn.Handle
	now    time.Time
}

func newFixture(t *testing.T, keep int64) *fixture {
	f := &fixture{d: testkit.NewDir(t), now: time.Date(2020, time.January, 2, 12, 0, 0, 0, time.UTC)}
	f.handle = txn.New("s.json", file.New(f.d.File("s.json")))
	f.handle.Clock = func() time.Time { return f.now }
	testkit.Must(f.handle.Track(t.Context(), keep))
	return f
}

func parse(text string, format apply.Format) []apply.Document {
	return testkit.Must(apply.Parse("test", []byte(text), apply.ParseOptions{Format: format}))
}

func (f *fixture) send(text string) {
	f.d.T.Helper()
	_, err := f.handle.Commit(f.d.T.Context(), txn.Request{Documents: txn.List(parse(text, apply.Update)...)})
	testkit.Check(f.d.T, err)
}

func (f *fixture) current() string { return plain(f.d.Read("s.json"), f.now) }

// plain is a state's value, without what has expired, on one line.
func plain(text string, now time.Time) string {
	return testkit.Must(apply.Open("", []byte(text), now)).Get(nil).String()
}

func whole(ctx context.Context, source *txn.Source) string {
	return testkit.Must(source.Get(ctx, nil)).String()
}

func isSame(a, b string) bool {
	return testkit.Must(apply.ParseValue("", a)).Equal(testkit.Must(apply.ParseValue("", b)))
}

func (f *fixture) recordSize() (size int64) {
	for _, path := range testkit.Must(filepath.Glob(f.d.File("s.json.history/0*"))) {
		size += testkit.Must(os.Stat(path)).Size()
	}
	return size
}

// lines is a log in short: "2:5" is a change by update 2 to the value 5.
type lines []string

func (l *lines) Reset() { *l = nil }

func (l *lines) Event(event history.Event) {
	*l = append(*l, fmt.Sprintf("%d%s:%s", event.Update, event.Label, event.Change.New))
}

func (f *fixture) log(query history.Query) (string, error) {
	var got lines
	err := f.handle.Log(f.d.T.Context(), query, &got)
	return strings.Join(got, " "), err
}

func (f *fixture) logs(want string) {
	f.d.T.Helper()
	if got, err := f.log(history.Query{}); got != want || err != nil {
		f.d.T.Errorf("the log is %q (%v), want %q", got, err, want)
	}
}
