package apply_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stateup/stateup/apply"
)

// BenchmarkApply times the library alone. scripts/bench times the command.
func BenchmarkApply(b *testing.B) {
	for _, size := range []struct{ users, updates int }{{4, 1}, {2_000, 1}, {200_000, 1}, {2_000, 100_000}} {
		var state, updates strings.Builder
		for user := range size.users {
			fmt.Fprintf(&state, `"u%d":{"clicks":%d,"history":[%s1]},`, user, user, strings.Repeat("123456,", 66))
		}
		for i := range size.updates {
			fmt.Fprintf(&updates, `{"u%d":{"clicks":{"$int.add":1},"history":{"$list.append":%d,"$list.trim":-60}}}`+"\n", i*7919%size.users, i)
		}
		stateText, updatesText := []byte("{"+state.String()+`"end":0}`), []byte(updates.String())
		b.Run(fmt.Sprintf("%dKB/%d-updates", len(stateText)/1000, size.updates), func(b *testing.B) {
			for b.Loop() {
				if _, _, err := apply.Apply(stateText, updatesText, now); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
