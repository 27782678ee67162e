package valkey_test

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/stateup/stateup/apply/store"
	"github.com/stateup/stateup/apply/store/storetest"
	"github.com/stateup/stateup/scripts/testkit"
)

func TestRecordOfFormat1Opens(t *testing.T) {
	server := testkit.StartServer(t)
	var fields map[string]string
	testkit.Check(t, json.Unmarshal(testkit.Must(os.ReadFile("../../../testdata/formats/record-v1.json")), &fields))
	for field, value := range fields {
		server.Do("HSET", "stateup:a/b", field, value)
	}
	state := openStore(t, server.URL()).State(storetest.Name("@a/b"))
	storetest.MustHold(t, state, `{"n": 41}`)

	// Its old token is forgotten, and the new ones are kept.
	storetest.MustWrite(t, state, storetest.SetTo("1"))
	first := server.Do("HGET", "stateup:a/b", "version")
	storetest.MustWrite(t, state, storetest.Increment)
	for field, want := range map[string]string{"done:" + fields["version"]: ":0", "log:1": ":0", "done:" + first: ":1"} {
		if got := server.Do("HEXISTS", "stateup:a/b", field); got != want {
			t.Errorf("HEXISTS %s is %s", field, got)
		}
	}
}

func TestForeignRecordsAreRefused(t *testing.T) {
	server := testkit.StartServer(t)
	server.Do("HSET", "stateup:newer", "format", "2", "version", "v", "state", "1")
	server.Do("SET", "stateup:string", "1")
	for text, want := range map[string]string{"@newer": "not a record of format 1", "@string": "WRONGTYPE"} {
		outcome, err := openStore(t, server.URL()).State(storetest.Name(text)).Update(t.Context(), 0, storetest.Increment)
		if outcome != store.NotWritten || err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: the outcome is %v, and the error %v", text, outcome, err)
		}
	}
}
