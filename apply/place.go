package apply

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/stateup/stateup/apply/internal/number"
	tree "github.com/stateup/stateup/apply/internal/oldtree"
	"github.com/stateup/stateup/apply/internal/syntax"
)

// step is one level on the way to the target.
type step struct {
	node     *tree.Node // nil while the place is missing
	key      string
	spelling string // for the key, should the member be created
	index    int    // in a list, from its start; otherwise -1
}

// memberStep is the step to member i of a container.
func memberStep(container *tree.Node, i int, member *tree.Node) step {
	if container.Is(tree.List) {
		return step{node: member, index: i}
	}
	return step{node: member, key: member.Key(), index: -1}
}

// name returns the step's key in a Path, in memory of its own.
func (s step) name() string {
	if s.index >= 0 {
		return strconv.Itoa(s.index)
	}
	return strings.Clone(s.key)
}

func (e *engine) target() *tree.Node { return e.path[len(e.path)-1].node }
func (e *engine) atRoot() bool       { return len(e.path) == 1 }
func (e *engine) isElement() bool    { return e.path[len(e.path)-1].index >= 0 }
func (e *engine) leave()             { e.path = e.path[:len(e.path)-1] }

func (e *engine) insideList() bool {
	return slices.ContainsFunc(e.path, func(s step) bool { return s.index >= 0 })
}

func (e *engine) currentPath() Path {
	path := make(Path, len(e.path)-1)
	for i := range path {
		path[i] = e.path[i+1].name()
	}
	return path
}

// enter makes the place that key names the target, until leave. It fails if
// nothing could be written there, and the place then counts as missing.
func (e *engine) enter(key, spelling string) error {
	parent, reserved := e.target(), e.atRoot() && key == reservedKey
	next := e.push(parent.Child(key), key, spelling)
	if next.node != nil && parent.Is(tree.List) {
		if next.index = number.Parse(key).Index(); next.index < 0 {
			next.index += parent.Len()
		}
	}
	switch {
	case reserved:
		return fmt.Errorf("%s %w", reservedKey, errReserved)
	case next.node != nil || parent == nil || parent.Is(tree.Object):
		return nil
	case parent.Is(tree.List) && number.IsInteger(key):
		return fmt.Errorf("index %s", outOfRange(key, parent))
	case parent.Is(tree.List):
		return fmt.Errorf("a list needs an integer key, found %s", syntax.Clip(strconv.Quote(key)))
	}
	return fmt.Errorf("the key %s %w", syntax.Clip(strconv.Quote(key)), needs("an object to be in", parent))
}

// enterMember is enter for a plain key of the document.
func (e *engine) enterMember(i int) error {
	if node := e.ahead.member(e.target(), i); node != nil {
		e.push(node, e.key(i), e.spelling(i))
		return nil
	}
	return e.enter(e.key(i), e.spelling(i))
}

func (e *engine) push(node *tree.Node, key, spelling string) *step {
	e.path = append(e.path, step{})
	next := &e.path[len(e.path)-1]
	next.node, next.key, next.spelling, next.index = node, key, spelling, -1
	return next
}

func outOfRange(index string, list *tree.Node) string {
	return fmt.Sprintf("%s is out of range for a list of %d", syntax.Clip(index), list.Len())
}

// put writes checked text at the target.
func (e *engine) put(raw string) {
	if target := e.target(); target != nil {
		target.Set(raw)
	} else {
		e.attach(tree.New(raw))
	}
	e.spend(len(raw))
}

// attach puts value at the missing target, and creates the missing parents.
func (e *engine) attach(value *tree.Node) {
	for i := len(e.path) - 1; ; i-- {
		s, parent := &e.path[i], e.path[i-1].node
		s.node = value
		if parent != nil {
			parent.Add(s.key, s.spelling, value)
			return
		}
		value = tree.New("{}")
		value.Add(s.key, s.spelling, s.node)
	}
}

// removeTarget deletes the target, which is there and is not the root.
func (e *engine) removeTarget() {
	e.target().Remove()
	e.path[len(e.path)-1].node = nil
}

// eachMember makes each member of the target the target in turn, until visit says no.
func (e *engine) eachMember(visit func() bool) {
	container, at := e.target(), e.at
	for i, member := range container.Members() {
		e.path = append(e.path, memberStep(container, i, member))
		more := visit()
		if e.leave(); !more {
			break
		}
	}
	e.at = at
}
