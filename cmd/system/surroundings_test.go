//go:build linux

package system

import (
	"io"
	"os"
	"strings"
	"testing"

	"github.com/stateup/stateup/scripts/testkit"
)

func TestLockTimeout(t *testing.T) {
	d := start(t)
	release := holdLock(d)
	d.Stateup("apply", "s.json", add, "--lock-timeout", "0").Exits(4, "s.json.lock", "waiting for itself")
	d.Stateup("int.add", "s.json", "n", "1", "--lock-timeout", "50ms").Exits(4)
	d.Stateup("apply", "/dev/null", add, "-o", "s.json", "--lock-timeout", "0").Exits(4)
	d.Stateup("get", "s.json", "n").Prints("0")
	release()
	d.Stateup("apply", "s.json", add, "--lock-timeout", "0").Exits(0)
	settled(d, one)
}

func TestLockOnTheStateItself(t *testing.T) {
	testkit.NeedPrograms(t, "flock")
	d := start(t)
	d.Shell(`flock s.json stateup apply s.json "$ADD" --lock-timeout 50ms`).Exits(4, "s.json", "waiting for itself")
	d.Shell(`flock s.json stateup get s.json n`).Prints("0")
	d.HoldsOnly("s.json")
}

func TestOutputIsLockedBeforeTheStateIsRead(t *testing.T) {
	d := start(t)
	release := holdLock(d)
	waiter := d.Command("stateup", "apply", "s.json", add, "-o", "./s.json").Begin()
	awaitBlocked(t, waiter)
	d.Write("s.json", `{"n":10}`)
	release()
	waiter.Finish().Exits(0)
	settled(d, `{"n":11}`)
}

func TestKilledHolderFreesTheLock(t *testing.T) {
	testkit.NeedPrograms(t, "flock")
	d := start(t)
	holder := d.Command("flock", "--no-fork", "s.json.lock", "sh", "-c", "touch held; exec sleep 600").Begin()
	testkit.Eventually(t, "it holds the lock", func() bool { return d.Shell("test -e held").Status == 0 })
	waiter := d.Command("stateup", "apply", "s.json", add).Begin()
	awaitBlocked(t, waiter)
	testkit.Check(t, holder.Process.Kill())
	holder.Finish()
	waiter.Finish().Exits(0)
	settled(d, one)
}

func TestNothingChangedWritesNothing(t *testing.T) {
	d := start(t)
	before := testkit.Must(os.Stat(d.File("s.json")))
	testkit.Check(t, os.Link(d.File("s.json"), d.File("keeps the inode")))
	d.Stateup("apply", "s.json", zero, add, `{"n":{"$int.sub":1}}`).Exits(0)
	if !os.SameFile(before, testkit.Must(os.Stat(d.File("s.json")))) {
		t.Error("the file was replaced")
	}
}

func TestStandardStreams(t *testing.T) {
	d := start(t)
	d.Shell(`stateup apply s.json "$ADD" >> s.json`).Exits(1, "also standard output")
	d.Shell(`stateup apply s.json "$ADD" -o - > /dev/full`).Exits(1, "cannot print: no space left")
	d.Shell(`stateup get s.json > /dev/full`).Exits(1)
	d.Shell(`stateup diff <(echo '{}') s.json`).Prints(zero)
	d.Shell(`stateup apply @s "$ADD" --store . >> s.json`).Exits(1, "also standard output")
	d.Shell(`stateup apply <(false) "$ADD" -o s.json`).Exits(1, "is empty")
	d.Shell(`stateup apply <(echo {}) "$ADD"`).Exits(1, "for a pipe, use -")
	d.Shell(`mkfifo pipe && stateup apply pipe "$ADD"`).Exits(1, "not a regular file")
	settled(d, zero)

	d.Shell(`stateup int.add s.json n 1 > /dev/full`).Exits(5, "cannot print", "was committed")
	settled(d, one)

	idle := d.Command("stateup", "apply", "s.json", add)
	defer testkit.Must(idle.StdinPipe()).Close()
	idle.Finish().Exits(0)

	d.Shell(`stateup apply s.json "$ADD" > s.json`).Exits(1, "also standard output")
	settled(d, "")
}

func TestErrorShowsAKeyAsItIs(t *testing.T) {
	start(t).Stateup("get", "s.json", "a\n\tb").Exits(3, `["a\n\tb"] is missing`)
}

func TestClosedPipeIsQuiet(t *testing.T) {
	d := start(t)
	d.Write("s.json", `{"s":"`+strings.Repeat("x", 4<<20)+`"}`)
	for command, status := range map[string]string{"get s.json": "141", `apply s.json "$ADD" --print s`: "5"} {
		result := d.Shell("stateup " + command + ` | head -c1 >/dev/null; echo "${PIPESTATUS[0]}"`)
		if result.Prints(status); result.Stderr != "" {
			t.Errorf("%s said %s", command, result.Stderr)
		}
	}
}

func TestFollowCommitsAsInputArrives(t *testing.T) {
	d := start(t)
	p, input, output := converse(d, "apply", "s.json", "--follow", "--print", "n")
	testkit.Must(io.WriteString(input, add+`{"n":{"$int`))
	expectLine(t, output, "1")
	d.Stateup("int.add", "s.json", "n", "10", "--lock-timeout", "0").Prints("11")
	testkit.Must(io.WriteString(input, `.add":100}}`))
	expectLine(t, output, "111")
	testkit.Must(io.WriteString(input, `{"n":{"$if.eq":0}}`))
	expectLine(t, output, "111")
	testkit.Check(t, input.Close())
	p.Finish().Exits(0)
}

func TestWatchPrintsEachChange(t *testing.T) {
	testkit.OnBothStores(t, func(t *testing.T, d *testkit.Dir) {
		p, _, output := converse(d, "get", "@s", "n", "--watch")
		expectLine(t, output, "null")
		d.Stateup("apply", "@s", add).Exits(0)
		expectLine(t, output, "1")
		d.Stateup("apply", "@s", `{"other":1}`).Exits(0)
		d.Stateup("apply", "@s", add).Exits(0)
		expectLine(t, output, "2")
		d.Stateup("ttl.set", "@s", "n", "0.3").Exits(0)
		expectLine(t, output, "null")
		testkit.Check(t, p.Process.Kill())
		p.Finish()
	})
}

func TestOnATerminal(t *testing.T) {
	testkit.NeedPrograms(t, "script", "flock")
	d := start(t)
	screen := func(command string, want ...string) {
		t.Helper()
		got := d.Command("env", "-u", "NO_COLOR", "TERM=xterm", "SHELL=/bin/sh", "script", "-qc", command, "/dev/null").Finish().Stdout
		for _, fragment := range want {
			if !strings.Contains(got, fragment) {
				t.Errorf("%s showed %q, without %q", command, got, fragment)
			}
		}
	}
	screen("stateup get s.json", "\x1b[", "\r\n  ")
	screen("NO_COLOR=1 stateup get s.json", "{\r\n  \"n\": 0\r\n}")
	screen(`stateup apply s.json "$ADD" -n`, "\x1b[31m0\x1b[0m → \x1b[32m1\x1b[0m")
	screen("stateup apply s.json", "there is no update")
	screen(`flock s.json.lock stateup apply s.json "$ADD" --lock-timeout 2s`, "waiting for the lock on s.json (", "\r\x1b[Kstateup: error: timed out")
}
