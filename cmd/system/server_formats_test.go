//go:build linux

package system

import (
	"encoding/json"
	"os"
	"testing"

	"github.com/stateup/stateup/scripts/testkit"
)

// withRecord returns a directory whose store holds a sample of the stored format as @s.
func withRecord(t *testing.T, sample string) *testkit.Dir {
	d, server := start(t), testkit.StartServer(t)
	d.Env = []string{"STATEUP_STORE=" + server.URL()}
	var fields map[string]string
	testkit.Check(t, json.Unmarshal(testkit.Must(os.ReadFile("../../testdata/formats/"+sample)), &fields))
	for field, value := range fields {
		server.Do("HSET", "stateup:s", field, value)
	}
	return d
}

func TestTrackedRecordOfFormat1Opens(t *testing.T) {
	d := withRecord(t, "record-v1-tracked.json")
	d.Stateup("log", "@s", "-n", "1").Prints("#102 2027-01-01T10:00:00.000Z last: n: 1001 → 1003  ($int.add 2)")
	d.Stateup("get", "@s", "n", "--at", "11").Prints("101")
	d.Stateup("undo", "@s", "--label", "batch").Prints("n: 1003 → 3")
	d.Stateup("get", "@s", "n", "--at", "103").Prints("3")
}

func TestDeletedRecordOfFormat1IsNoState(t *testing.T) {
	d := withRecord(t, "record-v1-deleted.json")
	d.Stateup("ls").Prints("")
	d.Stateup("rm", "@s").Exits(3)
	d.Stateup("int.add", "@s", "n", "5").Prints("5")
	d.Stateup("ls").Prints("@s")
}
