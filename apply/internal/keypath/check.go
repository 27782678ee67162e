package keypath

import (
	"fmt"
	"slices"
	"strings"

	"github.com/stateup/stateup/apply/internal/syntax"
)

// Place is a value in a state, as much of it as a path needs.
type Place interface {
	// Child returns the member or element that key names.
	Child(key string) (child Place, exists bool)
	IsList() bool
}

// Find returns the value that the path leads to.
func (t Typed) Find(root Place) (place Place, exists bool) {
	depth, last := t.follow(root, t.Keys())
	return last, depth == len(t.steps)
}

// follow goes down keys as far as the state does, and returns where it stopped.
func (t Typed) follow(root Place, keys Path) (depth int, last Place) {
	last = root
	for depth < len(keys) {
		child, exists := last.Child(keys[depth])
		if !exists || t.steps[depth].form == element && !last.IsList() {
			break
		}
		last = child
		depth++
	}
	return depth, last
}

// Check refuses a path that is missing, but that would reach further into the
// state if it were read in another way. The error gives that spelling. Keys from
// the first open placeholder on are left out.
func (t Typed) Check(root Place) error {
	keys := t.Keys()
	depth, last := t.follow(root, keys)
	if depth == len(keys) {
		return nil
	}
	if _, isKey := last.Child(keys[depth]); isKey {
		return fmt.Errorf("%s is an object, and [%s] names an element of a list; for that key, write %s", describe(keys[:depth]), keys[depth], keys)
	}
	meant, how := t.otherReading(root, keys, depth)
	if how == "" {
		return nil
	}
	return fmt.Errorf("%s is missing, but %s; write %s (or, for the missing place, %s)", syntax.Clip(t.text), how, meant, t.unambiguous(keys)+t.openTail(keys))
}

// openTail returns the typed text that follows keys, which end at an open placeholder.
func (t Typed) openTail(keys Path) string {
	if len(keys) == len(t.steps) {
		return ""
	}
	return t.text[t.steps[len(keys)].start:]
}

// CheckCreatable is Check for a path that is about to be created if it is missing.
// It also refuses an index that would become the key of an object.
func (t Typed) CheckCreatable(root Place) error {
	if err := t.Check(root); err != nil {
		return err
	}
	keys := t.Keys()
	depth, last := t.follow(root, keys)
	for i := depth; i < len(keys); i++ {
		if t.steps[i].form != element {
			continue
		}
		if i == depth && last.IsList() {
			return nil // out of range, which the command itself reports
		}
		return fmt.Errorf("%s is no list, so it has no element [%s]; use list.append to start one, or write %s for a key", describe(keys[:i]), keys[i], keys[:i+1])
	}
	return nil
}

func describe(path Path) string {
	if len(path) == 0 {
		return "the state"
	}
	return path.String()
}

// otherReading returns a reading that gets further than the depth of the plain
// one, and says what tells for it. If there is none, how is empty.
func (t Typed) otherReading(root Place, keys Path, depth int) (meant, how string) {
	if meant, covered := t.joinDots(root, keys, 0); covered > depth {
		return meant.String() + t.openTail(keys), "the state has a key with a dot in it"
	}
	if strings.HasPrefix(t.text, "$.") || strings.HasPrefix(t.text, "$[") {
		if meant, covered := t.joinDots(root, keys, 1); covered > max(depth, 1) {
			return meant.String() + t.openTail(keys), "it looks like JSONPath, and a PATH has no $ for the root"
		}
	}
	if pointer, tail, isPointer := t.asPointer(); isPointer {
		// The two readings cut the text in different places, so compare how much of it they find.
		if textLength(pointer[:reach(root, pointer)]) > textLength(keys[:depth]) {
			return pointer.String() + tail, "it looks like a JSON Pointer, and a PATH joins its keys by dots"
		}
	}
	return "", ""
}

// joinDots reads keys[from:] below place in the way that gets furthest, where a
// bare dot may be part of a key. covered is the index of the first key not found.
// Each value is reached by one reading at most, so the search is not exponential.
func (t Typed) joinDots(place Place, keys Path, from int) (meant Path, covered int) {
	meant, covered = keys[from:], from
	if from == len(keys) {
		return meant, covered
	}
	starts := []string{keys[from]}
	if from == 0 && t.steps[0].afterDot && t.steps[0].form == bare {
		starts = append(starts, "."+keys[0])
	}
	for _, start := range starts {
		var key strings.Builder
		key.WriteString(start)
		for next := from + 1; ; next++ {
			child, exists := place.Child(key.String())
			if exists && (t.steps[from].form != element || place.IsList()) {
				if below, end := t.joinDots(child, keys, next); end > covered {
					meant, covered = slices.Concat(Path{key.String()}, below), end
				}
			}
			if next == len(keys) || !t.followsBareDot(next) {
				break
			}
			key.WriteString("." + keys[next])
		}
	}
	return meant, covered
}

// followsBareDot reports whether only a dot stands between step i and the bare key before it.
func (t Typed) followsBareDot(i int) bool {
	return t.steps[i].form == bare && t.steps[i-1].form == bare
}

// asPointer reads the typed text as a JSON Pointer, up to its first open placeholder.
// tail is the rest, joined by dots.
func (t Typed) asPointer() (pointer Path, tail string, ok bool) {
	segments, err := ParsePointer(t.text)
	if err != nil {
		return nil, "", false
	}
	for i, segment := range segments {
		key, isWhole := t.join(splitPlaceholders(segment))
		if !isWhole {
			return pointer, spellOpen(segments[i:]), true
		}
		pointer = append(pointer, key)
	}
	return pointer, "", true
}

// spellOpen writes keys that hold placeholders, each after a dot.
func spellOpen(keys []string) string {
	var text []byte
	for _, key := range keys {
		text = append(text, '.')
		for _, part := range splitPlaceholders(key) {
			if part.isPlaceholder {
				text = append(text, "{{"+part.text+"}}"...)
			} else {
				text = appendBare(text, part.text)
			}
		}
	}
	return string(text)
}

// reach returns how many keys of path are found below place.
func reach(place Place, path Path) int {
	for depth, key := range path {
		child, exists := place.Child(key)
		if !exists {
			return depth
		}
		place = child
	}
	return len(path)
}

// textLength is the length of the keys, each with its separator.
func textLength(keys Path) int {
	length := 0
	for _, key := range keys {
		length += len(key) + 1
	}
	return length
}

// unambiguous spells keys so that they have no other reading.
func (t Typed) unambiguous(keys Path) string {
	var text []byte
	for i, key := range keys {
		if t.steps[i].form == element {
			text = append(text, "["+key+"]"...)
		} else {
			text = appendQuoted(text, key)
		}
	}
	return string(text)
}
