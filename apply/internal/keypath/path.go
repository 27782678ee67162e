// Package keypath names places in a state, and reads and writes those names.
package keypath

import (
	"fmt"
	"strings"

	"github.com/stateup/stateup/apply/internal/syntax"
)

// Path names a place in a state by its keys; on a list, an integer key names
// an element. The empty Path is the root.
type Path []string

// Parse reads keys joined by dots, where \. and \\ are a literal dot and
// backslash, and "." is the root. Every text is a path.
func Parse(text string) Path {
	if text == "." {
		return Path{}
	}
	var path Path
	var key []byte
	for i := 0; i < len(text); i++ {
		switch {
		case text[i] == '.':
			path, key = append(path, string(key)), key[:0]
			continue
		case text[i] == '\\' && i+1 < len(text) && (text[i+1] == '.' || text[i+1] == '\\'):
			i++
		}
		key = append(key, text[i])
	}
	return append(path, string(key))
}

// String writes the path as Parse reads it.
func (p Path) String() string {
	if len(p) == 0 {
		return "."
	}
	keys := make([]string, len(p))
	for i, key := range p {
		keys[i] = strings.ReplaceAll(strings.ReplaceAll(key, `\`, `\\`), ".", `\.`)
	}
	return strings.Join(keys, ".")
}

// Clone returns a copy that does not alias a state.
func (p Path) Clone() Path {
	clone := make(Path, len(p))
	for i, key := range p {
		clone[i] = strings.Clone(key)
	}
	return clone
}

// ParsePointer reads an RFC 6901 JSON Pointer.
func ParsePointer(pointer string) (Path, error) {
	if pointer == "" {
		return Path{}, nil
	}
	if pointer[0] != '/' {
		return nil, fmt.Errorf("the pointer %s must be empty or start with /", syntax.Clip(fmt.Sprintf("%q", pointer)))
	}
	path := strings.Split(pointer[1:], "/")
	for i, key := range path {
		if !strings.Contains(key, "~") {
			continue
		}
		if strings.Count(key, "~") != strings.Count(key, "~0")+strings.Count(key, "~1") {
			return nil, fmt.Errorf("the pointer %s has a bare ~; write ~ as ~0 and / as ~1", syntax.Clip(fmt.Sprintf("%q", pointer)))
		}
		path[i] = strings.ReplaceAll(strings.ReplaceAll(key, "~1", "/"), "~0", "~")
	}
	return path, nil
}

// EscapePointerKey returns key as it stands in a JSON Pointer.
func EscapePointerKey(key string) string {
	return strings.ReplaceAll(strings.ReplaceAll(key, "~", "~0"), "/", "~1")
}
