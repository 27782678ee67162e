//go:build linux

package system

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stateup/stateup/scripts/testkit"
)

const firstEntries = "s.json.history/00000001.entries.jsonl"

// logAgrees checks that the log of a counter has each of its increments, and nothing else.
func logAgrees(d *testkit.Dir, state string) {
	d.T.Helper()
	count := 0
	for line := range strings.Lines(d.Stateup("log", state, "n", "--json").Exits(0).Stdout) {
		var event struct {
			Update, New int
			Label       string
		}
		testkit.Check(d.T, json.Unmarshal([]byte(line), &event))
		count++
		if event.Update != count || event.New != count || event.Label != "" {
			d.T.Fatalf("line %d of the log is %s", count, line)
		}
	}
	d.Stateup("get", state, "n").Prints(fmt.Sprint(count))
}

func TestTrackedWritersAndReadersRace(t *testing.T) {
	testkit.OnBothStores(t, func(t *testing.T, d *testkit.Dir) {
		d.Stateup("track", "@s", "--keep", "60KB").Exits(0)
		testkit.Parallel(8, func(worker int) {
			for range 15 {
				if worker >= 2 {
					d.Stateup("apply", "@s", add).Exits(0)
				} else if log := d.Stateup("log", "@s").Output(); strings.Contains(log, "outside") {
					t.Errorf("a commit passed for another program's write:\n%s", log)
				}
			}
		})
		logAgrees(d, "@s")
		d.Stateup("undo", "@s", "1-10").Prints("n: 90 → 80")
		d.Stateup("get", "@s", "n", "--at", "45").Prints("45")
		d.Stateup("rm", "@s").Exits(0)
		d.Stateup("log", "@s").Exits(1, "no history")
	})
}

// The first commit adds to a segment. With a small --keep, the second begins one.
func TestTrackedWriterFailsOrDiesAtEachCall(t *testing.T) {
	testkit.NeedPrograms(t, "strace")
	const folder = "s.json.history"
	const secondEntries, snapshot, hint = folder + "/00000002.entries.jsonl", folder + "/00000002.snapshot.json", folder + "/newest-part.json"
	for _, step := range []struct {
		calls, file string
		status      int
	}{
		{"openat", folder, 1}, {"flock", folder, 1}, {"pread64", firstEntries, 1},
		{"write", firstEntries, 1}, {"fsync", firstEntries, 1}, {renames, "s.json", 1}, {"fsync", "", 5},
		{"write", hint, 1}, {"fsync", hint, 1}, {"fchmod", snapshot, 1}, {"write", snapshot, 1}, {"fsync", snapshot, 1},
		{"fsync", folder, 1}, {"write", secondEntries, 1}, {"fsync", secondEntries, 1},
	} {
		for _, fault := range []string{"error=ENOSPC", "signal=KILL"} {
			t.Run(step.calls+" "+step.file+" "+fault, func(t *testing.T) {
				d := start(t)
				keep := "2KB"
				if step.file == firstEntries {
					keep = "1GB"
				}
				d.Stateup("track", "s.json", "--keep", keep).Exits(0)
				d.Stateup("apply", "s.json", add).Exits(0)
				result := d.Command("strace", "-fqq", "-o", "/dev/null", "-P", d.Path+"/"+step.file,
					"-e", "inject="+step.calls+":"+fault, "stateup", "apply", d.File("s.json"), add).Finish()
				if fault == "signal=KILL" {
					result.Exits(-1)
				} else {
					result.Exits(step.status, "no space left")
				}
				if step.status == 1 {
					d.Holds("s.json", one)
				}
				logAgrees(d, "s.json")
				d.Stateup("apply", "s.json", add).Exits(0)
				d.Stateup("diff", "s.json", "--at", "2", "--explain").Exits(0)
				d.HoldsOnly("s.json", folder)
				if keep == "1GB" {
					logAgrees(d, "s.json")
				}
			})
		}
	}
}

func TestKillsAmongTrackedWriters(t *testing.T) {
	d := start(t)
	d.Stateup("track", "s.json").Exits(0)
	var kills, commits atomic.Int64
	testkit.Parallel(4, func(worker int) {
		random := rand.New(rand.NewPCG(uint64(worker), 0))
		span := 10 * time.Millisecond // it follows the machine's speed
		for kills.Load() < 300 && !t.Failed() {
			p := d.Command("stateup", "apply", "s.json", add).Begin()
			time.AfterFunc(time.Duration(random.Int64N(int64(span))), func() { _ = p.Process.Kill() })
			if result := p.Finish(); result.Status == -1 {
				kills.Add(1)
				span += span / 10
			} else {
				result.Exits(0)
				commits.Add(1)
				span -= span / 10
			}
		}
	})
	logAgrees(d, "s.json")
	d.Stateup("if.ge", "s.json", "n", fmt.Sprint(max(1, commits.Load()))).Exits(0)
}

func TestFullDiskWhileRecording(t *testing.T) {
	d := start(t)
	d.Env = append(d.Env, `BIG={"n":{"$int.add":1},"s":{"$if.ne":"`+strings.Repeat("x", 20_000)+`"}}`)
	withMounts(d, `
		mkdir m; mount -t tmpfs -o size=32k none m; cp s.json m
		stateup track m/s.json; stateup apply m/s.json "$ADD"
		stateup apply m/s.json "$BIG" || echo "status $?"
		stateup apply m/s.json "$ADD"
		stateup log m/s.json --json | jq .new; ls -A m
	`).Exits(0, "entries.jsonl: no space left").Prints("status 1\n1\n2\ns.json\ns.json.history")
}

// As in TestPowerCut, a copy of the image holds only what has reached the disk.
func TestTrackedPowerCut(t *testing.T) {
	testkit.NeedPrograms(t, "mkfs.ext4", "strace", "jq")
	withMounts(start(t), `
		truncate -s 32M disk && mkfs.ext4 -q disk && mkdir live after
		mount -o loop,commit=300,noauto_da_alloc disk live
		cut() {
			cp disk copy; mount -o loop copy after; "$@"
			echo "$(stateup get after/s.json n):" $(stateup log after/s.json --json | jq .new); umount after
		}
		stateup track live/s.json --keep 4KB
		for _ in 1 2 3; do stateup apply live/s.json "$ADD"; cut; done
		cp live/s.json earlier
		{ strace -fqq -o /dev/null -e 'inject=`+renames+`:signal=KILL' stateup apply live/s.json "$ADD"; } 2>/dev/null || cut
		stateup apply live/s.json "$ADD"; cut cp earlier after/s.json
	`).Prints("1: 1\n2: 1 2\n3: 1 2 3\n3: 1 2 3\n3: 1 2 3 4 3")
}

func TestUntrackedStatePaysOneStat(t *testing.T) {
	testkit.NeedPrograms(t, "strace")
	start(t).Shell(`for verb in 'int.add s.json n 1' 'get s.json'; do
		strace -fqq -e signal=none stateup $verb 2>&1 | grep -c 's\.json\.history'
	done | xargs`).Prints("1 0")
}

func TestPastOfAStateThatWasEmptiedOrBroken(t *testing.T) {
	d := start(t)
	d.Shell(`set -e; stateup track s.json; stateup apply s.json "$ADD"; sleep 0.05; : > s.json`).Exits(0)
	d.Stateup("get", "s.json", "--at", "1").Prints(`{"n":1}`)
	d.Shell(`stateup log s.json -n 1 | cut -d' ' -f1,3-`).Prints("#2 (outside): n: 1 → (missing)")
	d.Stateup("get", "s.json", "--at", "2").Exits(1, "emptied")
	d.Stateup("get", "s.json").Exits(1, "emptied")
	d.Stateup("undo", "s.json").Exits(1, "emptied")
	d.Shell(`echo '{"n":' > s.json; stateup undo s.json`).Exits(1, "write {} to it and undo that")
	d.Shell(`echo {} > s.json; stateup undo s.json`).Prints("n: (missing) → 1")
	d.Shell(`sleep 0.05; : > s.json; stateup track s.json --stop`).Exits(0)
	d.HoldsOnly("s.json")
}

func TestAccessToTheRecord(t *testing.T) {
	testkit.NeedRoot(t)
	testkit.NeedPrograms(t, "setpriv", "setfacl")
	const helpers = `
		track() { "$@" stateup track s.json --keep 3KB; }
		record() { access s.json.history s.json.history/* | uniq | xargs; }
		shut_out() { ! "$@" cat s.json.history/00000001.snapshot.json 2>/dev/null; }
	`
	for name, c := range map[string]struct{ script, want, refusal string }{
		"it has the state's owner and mode": {
			script: "chown 2001:3000 s.json; chmod 640 s.json; track; add; add; add; record; shut_out carol; bob stateup get s.json n --at 2",
			want:   "2001:3000 750 2001:3000 640\n2",
		},
		"the umask takes nothing away": {
			script: "chown 2001:3000 . s.json; chmod 775 .; chmod 660 s.json; umask 077; track alice; for u in bob alice bob bob alice; do add $u; done; bob stateup undo s.json",
			want:   "n: 5 → 4",
		},
		"a new state's follows the umask": {
			script: "rm s.json; umask 027; track; record",
			want:   "0:0 750 0:0 640",
		},
		"it follows a chmod": {
			script: "track; add; chmod 600 s.json; add; record; chmod 664 s.json; track; record",
			want:   "0:0 700 0:0 600\n0:0 775 0:0 664",
		},
		"a private state that was deleted comes back private": {
			script: "chmod 600 s.json; track; rm s.json; stateup undo s.json; access s.json; rm s.json; add; access s.json; record",
			want:   "n: (missing) → 0\n0:0 600\n0:0 600\n0:0 700 0:0 600",
		},
		"it follows the ACL": {
			script: "chmod 777 .; chmod 600 s.json; setfacl -m u:2003:rw,u:2002:r s.json; track; bob stateup get s.json n --at 0; shut_out alice; " +
				"setfacl -x u:2002 s.json; add; shut_out bob; add carol; add carol; carol stateup get s.json n --at 3",
			want: "0\n3",
		},
		"the directory's ACL is not picked up": {
			script: "chmod 640 s.json; setfacl -d -m u:2003:rwx .; track; add; shut_out carol; getfacl -ac s.json.history | xargs",
			want:   "user::rwx group::r-x other::---",
		},
		"one that even its owner cannot enter needs a chmod": {
			script:  "chown 2001 . s.json; track; chmod 600 s.json*; add alice",
			refusal: "chmod u+rwx s.json.history",
		},
		"a link to one is neither followed nor passed over": {
			script:  "track; mv s.json.history moved; ln -s moved s.json.history; trap 'rm s.json.history; mv moved s.json.history' EXIT; add",
			refusal: "s.json.history is a link",
		},
		"one that a stranger has planted is not written to": {
			script:  "chmod 1777 .; chown 2001 s.json; track; chown -R 2003 s.json.history; chmod -R a+rwX s.json.history; add alice",
			refusal: "belongs to another user",
		},
		"a writer from outside the group can record": {
			script: "chmod 777 .; chown 2001:3000 s.json; chmod 640 s.json; setfacl -m u:2003:rw s.json; track; add carol; add carol; carol stateup get s.json n --at 2",
			want:   "2",
		},
		"one that the state's former group can read is not written to": {
			script:  "chmod 777 .; chown 2001:3000 s.json; chmod 660 s.json; track; chgrp 2002 s.json; add bob",
			refusal: "open to users who cannot read the state",
		},
		"nor one that a user who has left the ACL can read": {
			script:  "chmod 777 .; chmod 600 s.json; setfacl -m u:2002:rw,u:2003:r s.json; track; setfacl -x u:2003 s.json; add bob",
			refusal: "open to users who cannot read the state",
		},
		"nor one that is too open, and not ours to close": {
			script:  "chmod 777 .; chmod 666 s.json; track; chown 2001 s.json; chmod 600 s.json; add alice",
			refusal: "open to users who cannot read the state",
		},
	} {
		t.Run(name, func(t *testing.T) {
			d := start(t)
			result := d.Shell(users + helpers + c.script)
			if c.refusal == "" {
				result.Prints(c.want)
				return
			}
			result.Exits(1, c.refusal)
			settled(d, zero)
		})
	}
}
