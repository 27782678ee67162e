package valkey_test

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stateup/stateup/apply/store"
	"github.com/stateup/stateup/apply/store/storetest"
	"github.com/stateup/stateup/scripts/testkit"
)

func TestRecordOfFormat1Opens(t *testing.T) {
	server := start(t)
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
	server := start(t)
	server.Do("HSET", "stateup:newer", "format", "2", "version", "v", "state", "1")
	server.Do("SET", "stateup:string", "1")
	for text, want := range map[string]string{"@newer": "not a record of format 1", "@string": "WRONGTYPE"} {
		outcome, err := openStore(t, server.URL()).State(storetest.Name(text)).Update(t.Context(), 0, storetest.Increment)
		if outcome != store.NotWritten || err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: the outcome is %v, and the error %v", text, outcome, err)
		}
	}
}

// numbers returns a state of about that size, in which nothing repeats.
func numbers(size int) string {
	var text strings.Builder
	for i := 0; text.Len() < size; i++ {
		fmt.Fprintf(&text, `"key%d":%d,`, i, i*7919%1000)
	}
	return text.String()
}

func TestOnlyChangesTravel(t *testing.T) {
	server := start(t)
	want := numbers(2 << 20)
	storetest.MustWrite(t, open(t, server.URL()), storetest.SetTo(want))
	var proxy testkit.Proxy
	state := open(t, proxy.Start(t, server))
	storetest.MustHold(t, state, want)

	for _, edit := range []struct {
		from, to  string
		mostBytes int64
	}{
		{`"key500":`, `"renamed":`, 1000},
		{`"key0":0,`, ``, 1000},
		{`00":`, `00" :`, 40_000}, // in 1,300 places
	} {
		proxy.Uploaded.Store(0)
		proxy.Downloaded.Store(0)
		want = strings.ReplaceAll(want, edit.from, edit.to)
		storetest.MustWrite(t, state, storetest.SetTo(want))
		storetest.MustHold(t, state, want)
		storetest.MustHold(t, open(t, server.URL()), want)
		if up, down := proxy.Uploaded.Load(), proxy.Downloaded.Load(); up > edit.mostBytes || down > 1000 {
			t.Errorf("replacing %s sent %d bytes and received %d", edit.from, up, down)
		}
	}

	storetest.MustWrite(t, open(t, server.URL()), storetest.SetTo("another's"))
	storetest.MustHold(t, state, "another's")
}

func TestStateSetByHandIsNotGarbled(t *testing.T) {
	server := start(t)
	state := open(t, server.URL())
	large := numbers(100_000)
	for held, byHand := range map[string]string{"41": "77", large: "added " + large} {
		storetest.MustWrite(t, state, storetest.SetTo(held))
		server.Do("HSET", key, "state", byHand)
		storetest.MustWrite(t, state, appending("!"))
		storetest.MustHold(t, open(t, server.URL()), byHand+"!")
	}
}
