package valkey

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// applyTo is what the server's script does with splices.
func (s splices) applyTo(old []byte) []byte {
	var next []byte
	fresh := s.fresh
	for step := range slices.Chunk(s.steps, 12) {
		taken, offset, size := binary.LittleEndian.Uint32(step), binary.LittleEndian.Uint32(step[4:]), binary.LittleEndian.Uint32(step[8:])
		next = append(append(next, fresh[:taken]...), old[offset:offset+size]...)
		fresh = fresh[taken:]
	}
	return append(next, fresh...)
}

func TestSplicesRebuildTheNewState(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for round := range 2000 {
		letters := 1 + random.IntN(4) // few, so that blocks repeat
		text := func(size int) []byte {
			made := make([]byte, size)
			for i := range made {
				made[i] = byte(random.IntN(letters))
			}
			return made
		}
		old := text(random.IntN(1 << random.IntN(14)))
		var next []byte
		for range random.IntN(8) {
			start := random.IntN(len(old) + 1)
			next = append(next, old[start:start+random.IntN(len(old)-start+1)]...)
			next = append(next, text(random.IntN(1<<random.IntN(9)))...)
		}
		if got := findSplices(old, next).applyTo(old); !bytes.Equal(got, next) {
			t.Fatalf("round %d: the splices give another state", round)
		}
	}
}

// items returns the members of a large list, as item makes them.
func items(count int, item func(i int) string) []string {
	list := make([]string, count)
	for i := range list {
		list[i] = item(i)
	}
	return list
}

func TestSplicesStaySmall(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	shapes := map[string][]string{
		"records":  items(40_000, func(i int) string { return fmt.Sprintf(`{"id":%d,"score":%d,"seen":false}`, i, random.IntN(100)) }),
		"counters": items(120_000, func(i int) string { return fmt.Sprintf(`"keyword%d":%d`, i%30, random.IntN(100)) }),
		"flags":    items(120_000, func(int) string { return fmt.Sprintf(`{"on":%v}`, random.IntN(2) == 0) }),
		"zeros":    items(800_000, func(int) string { return "0" }),
	}
	edits := map[string]func(list []string, at int) []string{
		"replace": func(list []string, at int) []string { list[at] = "1234567"; return list },
		"insert":  func(list []string, at int) []string { list[at] += ",1234567"; return list },
		"empty":   func(list []string, at int) []string { list[at] = ""; return list },
	}
	for shape, list := range shapes {
		old := []byte(strings.Join(list, ","))
		for name, edit := range edits {
			for _, places := range []int{1, 2, 3000} {
				edited := slices.Clone(list)
				for range places {
					edited = edit(edited, random.IntN(len(edited)))
				}
				checkSplices(t, fmt.Sprint(name, " in ", places, " places of ", shape), old, []byte(strings.Join(edited, ",")), 80*places)
			}
		}
		rotated := slices.Concat(list[len(list)/3:], list[:len(list)/3])
		checkSplices(t, "moving a third of "+shape, old, []byte(strings.Join(rotated, ",")), 100)
	}
}

func checkSplices(t *testing.T, what string, old, next []byte, most int) {
	t.Helper()
	found := findSplices(old, next)
	if !bytes.Equal(found.applyTo(old), next) {
		t.Errorf("%s: the splices give another state", what)
	}
	size := len(found.steps) + len(found.fresh)
	if size > most {
		t.Errorf("%s: the splices take %d bytes, want at most %d", what, size, most)
	}
}

func BenchmarkSplices(b *testing.B) {
	record := func(format string, changed func(i int) bool) []byte {
		return []byte(strings.Join(items(500_000, func(i int) string { return fmt.Sprintf(format, i, i*7919%1000, changed(i)) }), ","))
	}
	const compact = `{"id":%d,"score":%d,"seen":%v}`
	old := record(compact, func(int) bool { return false })
	for name, next := range map[string][]byte{
		"one place":    record(compact, func(i int) bool { return i == 1000 }),
		"5,000 places": record(compact, func(i int) bool { return i%100 == 0 }),
		"all new":      record(`{"id": %d, "score": %d, "seen": %v}`, func(int) bool { return false }),
	} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(next)))
			for b.Loop() {
				findSplices(old, next)
			}
		})
	}
}
