package keypath

import (
	"fmt"
	"strings"

	"github.com/stateup/stateup/apply/internal/syntax"
)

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
		escapes := strings.Count(key, "~0") + strings.Count(key, "~1")
		if strings.Count(key, "~") != escapes {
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
