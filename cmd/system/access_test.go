//go:build linux

package system

import (
	"strings"
	"testing"

	"github.com/stateup/stateup/scripts/testkit"
)

// users is put before each script. Alice and Bob share the group 3000, and Carol does not.
const users = `set -e; umask 022
alice() { setpriv --reuid 2001 --regid 2001 --groups 3000 "$@"; }
bob() { setpriv --reuid 2002 --regid 2002 --groups 3000 "$@"; }
carol() { setpriv --reuid 2003 --regid 2003 --clear-groups "$@"; }
add() { "$@" stateup apply s.json "$ADD"; }
access() { stat -c '%u:%g %a' "$@"; }
acl() { getfacl -cnE "$1" | xargs; }
`

func TestAccess(t *testing.T) {
	testkit.NeedRoot(t)
	testkit.NeedPrograms(t, "setpriv", "setfacl", "setfattr")
	for name, c := range map[string]struct{ script, want, refusal string }{
		"root keeps the owner and mode": {
			script: "chown 2001:3000 s.json; chmod 2640 s.json; add; access s.json",
			want:   "2001:3000 2640",
		},
		"the owner can go on after root": {
			script: "chown 2001:2001 . s.json; chmod 600 s.json; add; add alice; access s.json; cat s.json",
			want:   "2001:2001 600\n" + `{"n":2}`,
		},
		"a group can go on writing": {
			script: "chown 2001:3000 . s.json; chmod 775 .; chmod 660 s.json; add bob; add alice; add bob; access s.json; cat s.json",
			want:   "2002:3000 660\n" + `{"n":3}`,
		},
		"a lock file that is only readable will do": {
			script: "rm s.json; chmod 777 .; touch s.json.lock; add alice; chmod 666 s.json; add bob; stateup get s.json",
			want:   `{"n":2}`,
		},
		"a new state follows the umask": {
			script: "rm s.json; umask 027; add; access s.json",
			want:   "0:0 640",
		},
		"attributes and the ACL stay": {
			script: "chmod 600 s.json; setfacl -m u:2002:r s.json; setfattr -n user.note -v kept s.json; add; acl s.json; getfattr --only-values -n user.note s.json",
			want:   "user::rw- user:2002:r-- group::--- mask::r-- other::---\nkept",
		},
		"an ACL shares the state": {
			script: "chmod 777 .; chmod 600 s.json; setfacl -m u:2003:rw s.json; add; add carol; cat s.json",
			want:   `{"n":2}`,
		},
		"the directory's ACL is not picked up": {
			script: "chmod 640 s.json; setfacl -d -m u:2003:rw .; add; acl s.json",
			want:   "user::rw- group::r-- other::---",
		},
		"another group does not gain what the state's had": {
			script: "chown 2003:3000 . s.json; chmod 660 s.json; add carol; access s.json",
			want:   "2003:2003 600",
		},
		"nor through an ACL": {
			script: "chown 2003:3000 . s.json; chmod 660 s.json; setfacl -m u:2002:r s.json; add carol; acl s.json",
			want:   "user::rw- user:2002:r-- group::--- mask::rw- other::---",
		},
		"a new output is no more open than its source": {
			script: "for m in 600 640 444 777; do chmod $m s.json; stateup apply s.json {} -o $m; stat -c %a $m; done | xargs",
			want:   "600 640 644 644",
		},
		"nor is it open to another group": {
			script: "chown :3000 s.json; chmod 640 s.json; stateup apply s.json {} -o out; access out",
			want:   "0:0 600",
		},
		"nor to a group that an ACL shuts out": {
			script: "chmod 600 s.json; setfacl -m u:2002:r s.json; stateup apply s.json {} -o out; access out",
			want:   "0:0 600",
		},
		"an output that is there keeps its mode": {
			script: "chmod 600 s.json; touch out; stateup apply s.json {} -o out; access out",
			want:   "0:0 644",
		},
		"another user's leftovers go": {
			script: "chmod 777 .; chmod 666 s.json; (umask 077; alice touch " + claim + " " + hidden + "-1.tmp); add bob; ls -A",
			want:   "s.json",
		},
		"readers need no write access":  {script: "carol stateup get s.json n; carol stateup if.eq s.json n 0; ls", want: "0\ns.json"},
		"another user's state":          {script: "chmod 777 .; add carol", refusal: "read-only for this user"},
		"mode 0444":                     {script: "chown 2001 . s.json; chmod 444 s.json; add alice", refusal: "read-only"},
		"mode 0444, even for root":      {script: "chmod 444 s.json; add", refusal: "read-only"},
		"a directory that is read-only": {script: "chown 2001 s.json; add alice", refusal: "directory is not writable"},
		"the same, with a lock there":   {script: "chown 2001 s.json; touch s.json.lock; add alice", refusal: "directory is not writable"},
	} {
		t.Run(name, func(t *testing.T) {
			d := start(t)
			if result := d.Shell(users + c.script); c.refusal == "" {
				result.Prints(c.want)
			} else {
				result.Exits(1, c.refusal)
				settled(d, zero)
			}
		})
	}
}

// The trace shows every mode that the new version ever has.
func TestPrivateStateIsNeverOpenToOthers(t *testing.T) {
	testkit.NeedPrograms(t, "strace")
	d := start(t)
	d.Shell(`unset GOCOVERDIR; umask 0; chmod 600 s.json; strace -fqq -o trace -e trace=openat,/chmod stateup apply s.json "$ADD"`).Exits(0)
	modes := 0
	for line := range strings.Lines(d.Read("trace")) {
		if strings.Contains(line, "O_CREAT") || strings.Contains(line, "chmod(") {
			if modes++; !strings.Contains(line, ", 0600") {
				t.Errorf("not private: %s", line)
			}
		}
	}
	if modes < 2 {
		t.Errorf("the trace has %d modes", modes)
	}
}
