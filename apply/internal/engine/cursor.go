package engine

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/stateup/stateup/apply/internal/expiry"
	"github.com/stateup/stateup/apply/internal/keypath"
	"github.com/stateup/stateup/apply/internal/number"
	"github.com/stateup/stateup/apply/internal/syntax"
	"github.com/stateup/stateup/apply/internal/tree"
	"github.com/stateup/stateup/apply/internal/update"
)

var (
	errOnRoot         = errors.New("cannot act on the root; put it under a key")
	errWritesReserved = fmt.Errorf("would write the key %s, which %w", expiry.Key, expiry.ErrReserved)
)

// cursor is a place in the state, its target, which may be missing.
type cursor struct {
	steps     []step // from the root to the target
	tree      *tree.Tree
	deadlines *expiry.Deadlines
	budget    sizeBudget
}

// step is one level on the way to the target.
type step struct {
	node  *tree.Node // nil while the place is missing
	key   string
	index int // in a list, from its start or tree.AskForIndex; otherwise notInList
	// named is the member of the document whose key led here, if one did.
	named update.Member
}

const notInList = -1

func newCursor(t *tree.Tree, deadlines *expiry.Deadlines) cursor {
	c := cursor{steps: make([]step, 0, 8), tree: t, deadlines: deadlines, budget: sizeBudget{root: t.Root()}}
	c.push(t.Root(), "", notInList)
	c.budget.measure()
	return c
}

func (c *cursor) here() *step        { return &c.steps[len(c.steps)-1] }
func (c *cursor) target() *tree.Node { return c.here().node }
func (c *cursor) depth() int         { return len(c.steps) - 1 }
func (c *cursor) atRoot() bool       { return c.depth() == 0 }
func (c *cursor) leave()             { c.steps = c.steps[:len(c.steps)-1] }
func (c *cursor) goToRoot()          { c.steps = c.steps[:1] }

// push adds a step. Filling it in place is several times quicker than copying one there.
func (c *cursor) push(node *tree.Node, key string, index int) *step {
	c.steps = append(c.steps, step{})
	s := c.here()
	s.node, s.key, s.index = node, key, index
	return s
}

func (s step) isElement() bool { return s.index >= 0 }

// position returns an element's index.
func (s step) position() int {
	if s.index == tree.AskForIndex {
		return s.node.Index()
	}
	return s.index
}

func (s step) isNamed() bool { return s.named != update.Member{} }

func (c *cursor) insideList() bool { return slices.ContainsFunc(c.steps, step.isElement) }

// path returns where the target is, in memory of its own.
func (c *cursor) path() keypath.Path {
	path := make(keypath.Path, c.depth())
	for i, s := range c.steps[1:] {
		if s.isElement() {
			path[i] = strconv.Itoa(s.position())
		} else {
			path[i] = strings.Clone(s.key)
		}
	}
	return path
}

// enter makes the place that key names the target, until leave. It fails if
// nothing could be written there; the place then counts as missing, and must
// still be left. named is the document's member that has the key, or the zero Member.
func (c *cursor) enter(key string, named update.Member) error {
	parent := c.target()
	if parent.Is(tree.Object) {
		c.push(parent.Get(key), key, notInList).named = named
		if key == expiry.Key && c.depth() == 1 {
			return fmt.Errorf("%s %w", expiry.Key, expiry.ErrReserved)
		}
		return nil
	}
	c.push(parent.Child(key), key, notInList).named = named
	switch next := c.here(); {
	case parent == nil:
		return nil
	case !parent.Is(tree.List):
		return fmt.Errorf("the key %s %w", quoteKey(key), needs("an object to be in", parent.Value()))
	case !number.IsInteger(key):
		return fmt.Errorf("a list needs an integer key, found %s", quoteKey(key))
	case next.node == nil:
		return outOfRange(key, parent)
	default:
		next.index = number.Parse(key).Index()
		if next.index < 0 {
			next.index += parent.Len()
		}
		return nil
	}
}

func quoteKey(key string) string { return syntax.Clip(strconv.Quote(key)) }

func outOfRange(index string, list *tree.Node) error {
	return fmt.Errorf("index %s is out of range for a list of %d", syntax.Clip(index), list.Len())
}

// enterMember makes a member of the target, which is at that index, the target.
func (c *cursor) enterMember(member *tree.Node, index int) {
	if c.target().Is(tree.List) {
		c.push(member, "", index)
	} else {
		c.push(member, member.Key(), notInList)
	}
}

// resolveDeadlines readies the deadlines at and below the target, or its first
// missing parent, for members to come or go there.
func (c *cursor) resolveDeadlines() {
	if c.deadlines.AllResolved() || c.insideList() {
		return
	}
	path := c.path()
	if missing := slices.IndexFunc(c.steps, func(s step) bool { return s.node == nil }); missing > 0 {
		path = path[:missing]
	}
	c.deadlines.Resolve(path)
}

// deadline returns the target's own deadline, or the zero time.
func (c *cursor) deadline() time.Time {
	c.resolveDeadlines()
	return c.deadlines.Of(c.target())
}

// put writes a copy of a value, less any comments, at the target, and creates any
// missing parents. The target keeps its own deadline, and those below it end.
func (c *cursor) put(value tree.Value) error {
	size := value.Size() // first, for value may be part of the target
	if target := c.target(); target == nil {
		c.attach(c.tree.New(value))
	} else {
		if err := c.prepareToReplace(value); err != nil {
			return err
		}
		target.Set(value)
	}
	c.budget.charge(size)
	return nil
}

// prepareToReplace must be called before the target, which is there, gets another value.
func (c *cursor) prepareToReplace(value tree.Value) error {
	if c.atRoot() && value.Child(expiry.Key).Kind() != tree.Missing {
		return errWritesReserved
	}
	if c.target().Is(tree.Object) || value.Is(tree.Object) {
		c.resolveDeadlines()
	}
	return nil
}

// attach puts a node at the missing target, and creates the missing parents.
func (c *cursor) attach(node *tree.Node) {
	c.resolveDeadlines()
	for i := c.depth(); ; i-- {
		s, parent := &c.steps[i], c.steps[i-1].node
		s.node = node
		spelling := ""
		if s.isNamed() {
			spelling = s.named.Spelling()
		}
		c.budget.charge(len(s.key))
		if parent != nil {
			parent.Add(s.key, spelling, node)
			return
		}
		node = c.tree.New(tree.Literal("{}"))
		node.Add(s.key, spelling, s.node)
	}
}

// remove deletes the target, which is there and is not the root.
func (c *cursor) remove() {
	c.resolveDeadlines()
	c.target().Remove()
	c.here().node = nil
}
