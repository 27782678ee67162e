package testkit

import (
	"errors"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// Add is the update that most tests apply.
const Add = `{"n":{"$int.add":1}}`

// Main builds stateup as it is released, puts it first on PATH and runs the tests.
func Main(m *testing.M) {
	bin := Must(os.MkdirTemp("", "stateup-bin"))
	defer os.RemoveAll(bin)
	Build(bin)
	Must(0, errors.Join(
		os.Chmod(bin, 0o755), // other users run it too
		os.Setenv("PATH", bin+string(os.PathListSeparator)+os.Getenv("PATH")),
		os.Setenv("XDG_STATE_HOME", filepath.Join(bin, "state")),
		os.Unsetenv("STATEUP_STORE"),
		os.Unsetenv("STATEUP_NOW"),
		os.Unsetenv("STATEUP_LABEL"),
		os.Unsetenv("STATEUP_LABEL"),
	))
	m.Run()
}

// Build builds stateup into a folder, with any further flags for go build. Under
// scripts/test --cover, the binary records what it runs.
func Build(folder string, flags ...string) {
	args := append([]string{"build", "-o", folder}, flags...)
	if counters := os.Getenv("STATEUP_TEST_COVER"); counters != "" {
		args = append(args, "-cover")
		Must(0, os.Setenv("GOCOVERDIR", counters))
	}
	build := exec.Command("go", append(args, "github.com/stateup/stateup")...)
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if output, err := build.CombinedOutput(); err != nil {
		log.Panicf("%v\n%s", err, output)
	}
}

// Dir is a scratch directory to run commands in.
type Dir struct {
	T    testing.TB
	Path string
	Env  []string // added to the environment
}

// NewDir returns an empty directory. Its path is short enough for a socket,
// and other users can reach it.
func NewDir(t testing.TB) *Dir {
	path := Must(os.MkdirTemp("", "stateup"))
	t.Cleanup(func() { Check(t, os.RemoveAll(path)) })
	Check(t, os.Chmod(path, 0o755))
	return &Dir{T: t, Path: path}
}

// File returns the full path of a file in the directory.
func (d *Dir) File(name string) string { return filepath.Join(d.Path, name) }

// Write creates or replaces a file.
func (d *Dir) Write(name, content string) {
	Check(d.T, os.WriteFile(d.File(name), []byte(content), 0o644))
}

// Read returns a file's content.
func (d *Dir) Read(name string) string { return string(Must(os.ReadFile(d.File(name)))) }

// Holds checks a file's content.
func (d *Dir) Holds(name, want string) {
	d.T.Helper()
	if got := d.Read(name); got != want {
		d.T.Errorf("%s holds %.300q, want %.300q", name, got, want)
	}
}

// Names returns all that the directory holds, in order.
func (d *Dir) Names() []string {
	var names []string
	for _, entry := range Must(os.ReadDir(d.Path)) {
		names = append(names, entry.Name())
	}
	return names
}

// HoldsOnly checks the names of all that the directory holds, in order.
func (d *Dir) HoldsOnly(want ...string) {
	d.T.Helper()
	if got := d.Names(); !slices.Equal(got, want) {
		d.T.Errorf("the directory holds %q, want %q", got, want)
	}
}

// Temporaries returns the temporary files that stateup has in the directory.
func (d *Dir) Temporaries() []string { return Must(filepath.Glob(d.File(".stateup-*"))) }

// Process is a command, with its output captured unless the caller redirects it.
type Process struct {
	*exec.Cmd
	t              testing.TB
	stdout, stderr strings.Builder
}

// Command prepares a command in the directory.
func (d *Dir) Command(program string, args ...string) *Process {
	p := &Process{Cmd: exec.CommandContext(d.T.Context(), program, args...), t: d.T}
	p.Dir, p.Env, p.Stdout, p.Stderr, p.WaitDelay = d.Path, append(os.Environ(), d.Env...), &p.stdout, &p.stderr, 5*time.Second
	return p
}

// Stateup runs stateup.
func (d *Dir) Stateup(args ...string) Result { return d.Command("stateup", args...).Finish() }

// Shell runs a bash script.
func (d *Dir) Shell(script string) Result { return d.Command("bash", "-c", script).Finish() }

// Begin starts the process.
func (p *Process) Begin() *Process {
	Check(p.t, p.Start())
	return p
}

// Finish waits for the process, which it starts if need be.
func (p *Process) Finish() Result {
	if p.Process == nil {
		p.Begin()
	}
	_ = p.Wait() // the status tells
	return Result{p.t, p.Args, p.stdout.String(), p.stderr.String(), p.ProcessState.ExitCode()}
}

// Result is how a process ended.
type Result struct {
	t              testing.TB
	args           []string
	Stdout, Stderr string
	Status         int // -1 if a signal ended it
}

// Exits checks the status, and that standard error has the fragments and no stack trace.
func (r Result) Exits(status int, fragments ...string) Result {
	r.t.Helper()
	good := r.Status == status && !strings.Contains(r.Stderr, "goroutine ")
	for _, fragment := range fragments {
		good = good && strings.Contains(r.Stderr, fragment)
	}
	if !good {
		r.t.Errorf("%.200q: want status %d and %q, got %d and:\n%.2000s", r.args, status, fragments, r.Status, r.Stderr)
	}
	return r
}

// Output checks for success, and returns standard output less its last newline.
func (r Result) Output() string {
	r.t.Helper()
	return strings.TrimSuffix(r.Exits(0).Stdout, "\n")
}

// Prints checks for success and the output.
func (r Result) Prints(want string) {
	r.t.Helper()
	if got := r.Output(); got != want {
		r.t.Errorf("%.200q printed %.1000q, want %.1000q", r.args, got, want)
	}
}

// Parallel runs work once for each of count workers, all at once.
func Parallel(count int, work func(worker int)) {
	var group sync.WaitGroup
	for worker := range count {
		group.Go(func() { work(worker) })
	}
	group.Wait()
}

// Eventually waits for something to become true. The limit is for hangs, not speed.
func Eventually(t testing.TB, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting until " + what)
		}
	}
}
