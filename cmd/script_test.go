package cmd_test

import (
	"errors"
	"flag"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/stateup/stateup/apply"
	"github.com/stateup/stateup/cmd"
	"github.com/stateup/stateup/scripts/testkit"
)

var update = flag.Bool("update", false, "rewrite the golden files, and the table in docs/language.md")

func TestMain(m *testing.M) { testkit.Main(m) }

func TestScripts(t *testing.T) { runScripts(t, os.Getenv("PATH"), *update) }

// With the tag tiny, even the smallest state is mapped and cut into blocks, so
// the golden files also go through the code that only large states reach.
func TestScriptsAtTinySizes(t *testing.T) {
	bin := t.TempDir()
	testkit.Build(bin, "-tags", "tiny")
	runScripts(t, bin+string(os.PathListSeparator)+os.Getenv("PATH"), false)
}

func runScripts(t *testing.T, path string, rewrite bool) {
	testscript.Run(t, testscript.Params{
		Files:         testkit.Must(filepath.Glob("../testdata/*/*.txtar")),
		UpdateScripts: rewrite,
		Setup: func(env *testscript.Env) error {
			env.Setenv("PATH", path)
			env.Setenv("STATEUP_NOW", "2027-01-02T12:00:00Z")
			env.Setenv("XDG_STATE_HOME", filepath.Join(env.WorkDir, "state-home"))
			env.Setenv("FORMATS", testkit.Must(filepath.Abs("../testdata/formats")))
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "bytes": writeBytes, "holds": holds},
	})
}

// exits STATUS PROGRAM ARG... is exec with an exact status. It also holds the
// program to the promise that statuses 1 to 4 change no file.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	before := contents(ts)
	status := 0
	if failure, ok := errors.AsType[*exec.ExitError](ts.Exec(args[1], args[2:]...)); ok {
		status = failure.ExitCode()
	}
	if strconv.Itoa(status) != args[0] || strings.Contains(ts.ReadFile("stderr"), "goroutine ") {
		ts.Fatalf("the status is %d", status)
	}
	if status >= 1 && status <= 4 && !maps.Equal(before, contents(ts)) {
		ts.Fatalf("a file changed")
	}
}

func contents(ts *testscript.TestScript) map[string]string {
	files := map[string]string{}
	ts.Check(filepath.WalkDir(ts.MkAbs("."), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			files[path] = ts.ReadFile(path)
		}
		return err
	}))
	return files
}

// unescape reads Go's escapes, for the bytes that an archive cannot show.
func unescape(text string) string {
	return testkit.Must(strconv.Unquote(`"` + strings.ReplaceAll(text, `"`, `\"`) + `"`))
}

// bytes FILE TEXT writes a file.
func writeBytes(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(unescape(args[1])), 0o644))
}

// holds FILE TEXT compares a file, stdout or stderr exactly.
func holds(ts *testscript.TestScript, _ bool, args []string) {
	if got := ts.ReadFile(args[0]); got != unescape(args[1]) {
		ts.Fatalf("%s holds %q", args[0], got)
	}
}

func TestEveryCommandHasAGoldenFile(t *testing.T) {
	for _, row := range apply.Commands() {
		script, err := os.ReadFile("../testdata/commands/" + row.Name[1:] + ".txtar")
		if err != nil || !strings.Contains(string(script), `"`+row.Name+`"`) || row.HasVerb() && !strings.Contains(string(script), "stateup "+row.Name[1:]) {
			t.Errorf("%s has no golden file that uses it in an update and as a verb", row.Name)
		}
	}
}

func TestEveryVerbAndFlagIsInAGoldenFile(t *testing.T) {
	var all strings.Builder
	for _, file := range testkit.Must(filepath.Glob("../testdata/*/*.txtar")) {
		all.Write(testkit.Must(os.ReadFile(file)))
	}
	for _, verb := range cmd.Manual().Commands() {
		for _, word := range append(flagsOf(verb), "stateup "+verb.Name()) {
			if !strings.Contains(all.String(), word) {
				t.Errorf("no golden file has %q", word)
			}
		}
	}
}
