//go:build linux

package system

import (
	"strings"
	"testing"

	"github.com/stateup/stateup/scripts/testkit"
)

// renames is how strace names the calls that rename, on any processor.
const renames = "?renameat,renameat2"

func TestFailingSystemCalls(t *testing.T) {
	const draft = "the draft"
	testkit.NeedPrograms(t, "strace", "setfattr")
	for _, fault := range []struct {
		calls, file string
		status      int
		state       string
	}{
		{"openat", "s.json.lock", 1, zero},
		{"flock", "s.json.lock", 1, zero},
		{"openat", "s.json", 1, zero},
		{"read", "s.json", 1, zero},
		{"flock", "s.json", 1, zero},
		{"flistxattr", "s.json", 1, zero},
		{"openat", claim, 1, zero},
		{"flock", claim, 1, zero},
		{"flock", draft, 1, zero},
		{"openat", draft, 1, zero},
		{"write", draft, 1, zero},
		{"fchown", draft, 1, zero},
		{"fsetxattr", draft, 1, zero},
		{"fchmod", draft, 1, zero},
		{"fsync", draft, 1, zero},
		{"close", draft, 1, zero},
		{renames, draft, 1, zero},
		{"openat", "", 5, one},
		{"fsync", "", 5, one},
		{"close", "", 0, one}, // the directory is synced by then
	} {
		for errno, message := range map[string]string{"EIO": "input/output error", "ENOSPC": "no space left"} {
			t.Run(fault.calls+" "+fault.file+" "+errno, func(t *testing.T) {
				d := start(t)
				d.Shell("setfattr -n user.note -v kept s.json; touch s.json.lock").Exits(0)
				file := strings.Replace(fault.file, draft, draftName(d), 1)
				result := d.Command("strace", "-fqq", "-o", "trace", "-P", d.Path+"/"+file,
					"-e", "inject="+fault.calls+":error="+errno, "stateup", "apply", d.File("s.json"), add).Finish()
				injected := strings.Count(d.Read("trace"), "(INJECTED)")
				if injected == 0 || fault.calls == "fsync" && injected > 1 {
					t.Errorf("the fault fired %d times", injected)
				}
				if fault.status == 0 {
					message = ""
				}
				result.Exits(fault.status, message)
				settled(d, fault.state)
				d.Stateup("apply", "s.json", add).Exits(0)
			})
		}
	}
}

func TestFileSizeLimit(t *testing.T) {
	d := start(t)
	d.Shell(`ulimit -f 1; stateup value.set s.json n -s "$(printf %4000s)"`).Exits(1, "file too large")
	settled(d, zero)
}

// withMounts runs a script with mounts of its own, which end with it.
func withMounts(d *testkit.Dir, script string) testkit.Result {
	testkit.NeedRoot(d.T)
	testkit.NeedPrograms(d.T, "unshare", "mount")
	if d.Command("unshare", "-m", "true").Finish().Status != 0 {
		testkit.Skip(d.T, "needs to be allowed a mount namespace")
	}
	return d.Command("unshare", "-m", "bash", "-euc", script).Finish()
}

func TestMounts(t *testing.T) {
	for cause, setUp := range map[string]string{
		"no space left":         "mount -t tmpfs -o size=16k none m; cp s.json m; head -c 99999 /dev/zero >m/filler || true",
		"read-only file system": "mount -t tmpfs none m; cp s.json m; mount -o remount,ro m",
		"mount its directory":   "touch m/s.json; mount --bind s.json m/s.json",
	} {
		t.Run(cause, func(t *testing.T) {
			withMounts(start(t), "mkdir m; { "+setUp+`; } 2>/dev/null
				stateup apply m/s.json "$ADD" || echo "status $?"
				stateup get m/s.json
				find m -name '.stateup*'`).Exits(0, cause).Prints("status 1\n" + zero)
		})
	}
}

// A copy of a mounted image holds only what has reached the disk. These options
// stop ext4 from covering for a program that does not sync.
func TestPowerCut(t *testing.T) {
	testkit.NeedPrograms(t, "mkfs.ext4")
	withMounts(start(t), `
		truncate -s 32M disk && mkfs.ext4 -q disk && mkdir live after
		mount -o loop,commit=300,noauto_da_alloc disk live
		cut() { cp disk copy; mount -o loop copy after; stateup get "$@" n; umount after; }
		for _ in 1 2 3; do stateup apply live/s.json "$ADD"; cut after/s.json; done
		stateup apply @a/b/c "$ADD" --store live/store; cut --store after/store @a/b/c
	`).Prints("1\n2\n3\n1")
}
