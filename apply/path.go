package apply

import "github.com/stateup/stateup/apply/internal/keypath"

// Path names a place in a state by its keys; on a list, an integer key names
// an element. The empty Path is the root.
type Path = keypath.Path

// ParsePath reads keys joined by dots, where \. and \\ are a literal dot and
// backslash, and "." is the root. Every text is a path.
func ParsePath(text string) Path { return keypath.Parse(text) }
