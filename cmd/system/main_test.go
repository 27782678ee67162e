//go:build linux

package system

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/gofrs/flock"

	"github.com/stateup/stateup/scripts/testkit"
)

func TestMain(m *testing.M) {
	if signal.Ignored(syscall.SIGINT) { // as in a background job; children would inherit that
		signal.Notify(make(chan os.Signal, 1), syscall.SIGINT)
	}
	testkit.Main(m)
}

const (
	add  = testkit.Add
	zero = `{"n":0}`
	one  = `{"n":1}`
	// hidden starts the names of the files that a writer of s.json makes beside it.
	hidden = ".stateup-a7aafb45a62b18f6"
	claim  = hidden + ".claim"
	// oldTemporary is the name that version 0.1.0 writes s.json under.
	oldTemporary = hidden + ".tmp"
)

// draftName returns the name that the next version of s.json will be written under.
func draftName(d *testkit.Dir) string {
	info := testkit.Must(os.Stat(d.File("s.json")))
	return fmt.Sprintf("%s-%d.tmp", hidden, info.Sys().(*syscall.Stat_t).Ino)
}

// start returns a directory whose s.json is zero, for a test that runs beside others.
func start(t *testing.T) *testkit.Dir {
	t.Parallel()
	d := testkit.NewDir(t)
	d.Write("s.json", zero)
	d.Env = []string{"ADD=" + add}
	return d
}

// settled checks the state, and that no temporary file is left.
func settled(d *testkit.Dir, want string) {
	d.T.Helper()
	d.Holds("s.json", want)
	if left := d.Temporaries(); len(left) > 0 {
		d.T.Errorf("%v was left", left)
	}
}

func holdLock(d *testkit.Dir) (release func()) {
	lock := flock.New(d.File("s.json.lock"))
	testkit.Check(d.T, lock.Lock())
	return func() { testkit.Check(d.T, lock.Unlock()) }
}

// awaitBlocked waits until the kernel lists p as waiting for a lock.
func awaitBlocked(t *testing.T, p *testkit.Process) {
	testkit.Eventually(t, "it waits for the lock", func() bool {
		for line := range strings.Lines(string(testkit.Must(os.ReadFile("/proc/locks")))) {
			if fields := strings.Fields(line); fields[1] == "->" && fields[5] == strconv.Itoa(p.Process.Pid) {
				return true
			}
		}
		return false
	})
}

// converse starts stateup with pipes to its input and from its output.
func converse(d *testkit.Dir, args ...string) (p *testkit.Process, input io.WriteCloser, output *bufio.Reader) {
	p = d.Command("stateup", args...)
	p.Stdout = nil
	input, output = testkit.Must(p.StdinPipe()), bufio.NewReader(testkit.Must(p.StdoutPipe()))
	return p.Begin(), input, output
}

func expectLine(t *testing.T, output *bufio.Reader, want string) {
	t.Helper()
	if got, err := output.ReadString('\n'); got != want+"\n" {
		t.Fatalf("read %q (%v), want %q", got, err, want)
	}
}

func endedBy(t *testing.T, p *testkit.Process, want syscall.Signal) {
	t.Helper()
	result := p.Finish()
	if p.ProcessState.Sys().(syscall.WaitStatus).Signal() != want {
		t.Errorf("want an end by %v, got %v: %s", want, p.ProcessState, result.Stderr)
	}
}
