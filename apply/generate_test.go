package apply_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/stateup/stateup/apply"
	"github.com/stateup/stateup/scripts/testkit"
)

func TestMain(m *testing.M) { testkit.Seeded(m, "400") }

var now = time.Date(2027, 1, 2, 12, 0, 0, 0, time.UTC)

func pick(t *rapid.T, from ...string) string { return rapid.SampledFrom(from).Draw(t, "pick") }

// evenly draws below n without rapid's liking for small numbers.
func evenly(t *rapid.T, n int) int {
	return int(rapid.Uint64().Draw(t, "evenly") * 0x9E3779B97F4A7C15 >> 33 % uint64(n))
}

func chance(t *rapid.T, onceIn int) bool { return evenly(t, onceIn) == 1 }

func several(t *rapid.T, most int, item func() string) string {
	items := make([]string, rapid.IntRange(0, most).Draw(t, "count"))
	for i := range items {
		items[i] = item()
	}
	return strings.Join(items, ",")
}

// Few keys and values, so that states and updates meet.
func genKey(t *rapid.T) string {
	if chance(t, 4) {
		return pick(t, `"0"`, `"-1"`, `""`, `"a.b"`, `"\u0061"`, `"\ud800"`, `"é/~"`, `"$ref"`, `"a key that is longer than fifteen bytes"`, `"`+strings.Repeat("k", 252+evenly(t, 3))+`"`)
	}
	return pick(t, `"a"`, `"b"`, `"c"`)
}

func genScalar(t *rapid.T) string {
	return pick(t, "1", "2", "0", "-3", "1.0", "2.50", "1e2", "-0.0", "9223372036854775807", `"x"`, `"\u0078"`, `"NaN"`, `"{\"\\"`, "true", "false", "null")
}

func genValue(t *rapid.T, depth int, key func(*rapid.T) string) string {
	switch {
	case depth > 0 && chance(t, 3):
		return "[" + several(t, 4, func() string { return genValue(t, depth-1, key) }) + "]"
	case depth > 0 && chance(t, 2):
		return genObject(t, depth-1, key)
	case depth > 0 && chance(t, 8): // large enough for blocks and indexes
		return fmt.Sprintf(pick(t, "[%s]", `{"a":[%s],"b":1}`), strings.Repeat(`1,"x",[2],`, 900)+genScalar(t))
	}
	return genScalar(t)
}

func genObject(t *rapid.T, depth int, key func(*rapid.T) string) string {
	return "{" + several(t, 4, func() string { return key(t) + ":" + genValue(t, depth, key) }) + "}"
}

// genState is never empty, so it always shows its layout.
func genState(t *rapid.T) string {
	return strings.Replace(`{"keep":0,`+genObject(t, 3, genKey)[1:], "0,}", "0}", 1)
}

func genArgument(t *rapid.T, row apply.Command, depth int) string {
	if chance(t, 10) {
		return genValue(t, 1, genKey)
	}
	switch argument := row.Argument(); {
	case strings.Contains(argument, "conditions") && chance(t, 2):
		return fmt.Sprintf(pick(t, `{"$if.eq":%s}`, `{"a":{"$if.eq":%s}}`, `{"0":{"$if.eq":%s}}`), genScalar(t))
	case strings.Contains(argument, "update"), strings.Contains(argument, "conditions"):
		return genUpdate(t, depth-1)
	case strings.Contains(argument, "seconds"):
		return pick(t, "60", `"1h"`, "0", "null")
	case strings.Contains(argument, "records"):
		return `{"by":"a","records":[` + several(t, 3, func() string { return `{"a":` + genScalar(t) + `,"b":` + genValue(t, 1, genKey) + "}" }) + "]}"
	case strings.Contains(argument, "old"):
		return "[" + genKey(t) + "," + genKey(t) + "]"
	case strings.Contains(argument, "index"):
		return "[" + pick(t, "0", "-1", "2", "500") + "," + genScalar(t) + "]"
	case strings.Contains(argument, "integer"):
		return pick(t, "1", "0", "2", "-1", "-2", "1000")
	case strings.Contains(argument, "null"):
		return "null"
	case argument == "a list":
		return "[" + several(t, 3, func() string { return genScalar(t) }) + "]"
	}
	return genValue(t, 1, genKey)
}

// genUpdate draws from the whole table of commands.
func genUpdate(t *rapid.T, depth int) string {
	rows := apply.Commands()
	return "{" + several(t, 3, func() string {
		switch row := rows[evenly(t, len(rows))]; {
		case depth > 0 && !chance(t, 3):
			return genKey(t) + ":" + genUpdate(t, depth-1)
		case depth < 0 || chance(t, 5):
			return genKey(t) + ":" + genValue(t, 1, genKey)
		default:
			return `"` + row.Name + `":` + genArgument(t, row, depth)
		}
	}) + "}"
}

func genUpdates(t *rapid.T) []string {
	return rapid.SliceOfN(rapid.Custom(func(t *rapid.T) string { return genUpdate(t, 2) }), 1, 30).Draw(t, "updates")
}

// laidOut is text as another library lays it out.
func laidOut(text, indent, newline string) string {
	var out bytes.Buffer
	testkit.Must(0, json.Compact(&out, []byte(text)))
	if compact := bytes.Clone(out.Bytes()); newline != "" {
		out.Reset()
		testkit.Must(0, json.Indent(&out, compact, "", indent))
	}
	return strings.ReplaceAll(out.String(), "\n", newline)
}

type fataler interface {
	Fatalf(format string, args ...any)
}

func mustApply(t fataler, state, updates string) (string, apply.Report) {
	result, report, err := apply.Apply([]byte(state), []byte(updates), now)
	if err != nil {
		t.Fatalf("applying %.500s to %.500s: %v", updates, state, err)
	}
	return string(result), report
}
