package apply

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/stateup/stateup/apply/internal/number"
	tree "github.com/stateup/stateup/apply/internal/oldtree"
	"github.com/stateup/stateup/apply/internal/syntax"
)

// PatchError is an operation of a patch that failed.
type PatchError struct {
	Warning
	// TestFailed marks a "test" operation that was false.
	TestFailed bool
}

func (e *PatchError) Error() string { return e.String() }

func (e *engine) jsonPatch() {
	if e.heights == nil {
		e.heights = tree.Heights{}
	}
	for i := range e.children(0) {
		op, _ := e.operation(i) // checked when it was parsed
		e.at = i
		if err := e.runOperation(op); err != nil {
			failure := &PatchError{Warning: e.warning(fmt.Errorf("%s %w", op.name, err)), TestFailed: op.name == "test"}
			failure.Command, e.fatal = syntax.Clip(op.name), failure
		}
		if e.path = e.path[:1]; e.fatal != nil {
			return
		}
	}
}

func (e *engine) runOperation(op operation) error {
	e.spend(len(op.value))
	switch op.name {
	case "add":
		return e.addAt(op.path, tree.New(op.value), 0)
	case "move", "copy":
		return e.transfer(op)
	}
	if err := e.walk(op.path); err != nil {
		return err
	}
	switch {
	case op.name == "replace":
		return e.write(tree.New(op.value), 0)
	case op.name == "remove" && e.atRoot():
		return errors.New("cannot remove the whole state")
	case op.name == "remove":
		e.deleteTarget()
	case !tree.Equal(e.target(), tree.New(op.value)):
		return needsValue(tree.New(op.value), e.target())
	}
	return nil
}

func needsValue(wanted, found *tree.Node) error {
	return fmt.Errorf("needs %s, found %s", preview(wanted), preview(found))
}

// walk makes the value at path, which must be there, the target.
func (e *engine) walk(path Path) error {
	e.path = e.path[:1]
	for _, key := range path {
		if err := e.enterStrictly(key); err != nil {
			return err
		}
		if e.target() == nil {
			return needs("a value", nil)
		}
	}
	return nil
}

// enterStrictly is enter without indices from the end, which RFC 6901 lacks.
func (e *engine) enterStrictly(key string) error {
	fromEnd := e.target().Is(tree.List) && key != "" && key[0] == '-'
	if err := e.enter(key, ""); !fromEnd && err != nil {
		return fmt.Errorf("failed: %w", err)
	} else if fromEnd {
		return fmt.Errorf("needs an index from 0, found %s", syntax.Clip(strconv.Quote(key)))
	}
	return nil
}

// transfer is move and copy.
func (e *engine) transfer(op operation) error {
	if err := e.walk(op.from); err != nil {
		return err
	}
	source := e.target()
	if op.name == "copy" {
		clone := source.Clone()
		defer e.spend(clone.Size()) // once it is in the state, where it will be measured
		return e.addAt(op.path, clone, len(op.from))
	}
	if len(op.path) >= len(op.from) && slices.Equal(op.path[:len(op.from)], op.from) {
		if len(op.path) == len(op.from) {
			return nil
		}
		return errors.New("cannot put a value inside itself")
	}
	deadline, expires := e.state.deadlines.of(source)
	e.deleteTarget()
	moved := tree.New("null")
	moved.Take(source)
	err := e.addAt(op.path, moved, len(op.from))
	if err == nil && expires {
		e.state.deadlines.set(e.target(), deadline) // a move is a rename
	}
	return err
}

// addAt is "add" of a detached value that is known to fit at depth fits.
func (e *engine) addAt(path Path, value *tree.Node, fits int) error {
	if err := e.walk(path[:max(0, len(path)-1)]); err != nil {
		return err
	}
	if len(path) == 0 {
		return e.write(value, fits)
	}
	list, key := e.target(), path[len(path)-1]
	index := -1
	if list.Is(tree.List) && key == "-" {
		index = list.Len()
	} else if list.Is(tree.List) && number.IsInteger(key) && key[0] != '-' {
		index = number.Parse(key).Index()
	}
	if index >= 0 && index <= list.Len() {
		e.path = append(e.path, step{index: index})
	} else if err := e.enterStrictly(key); err != nil {
		return err
	}
	return e.write(value, fits)
}

// write puts a detached value at the target, or in a list before it.
func (e *engine) write(value *tree.Node, fits int) error {
	here := &e.path[len(e.path)-1]
	if depth := len(e.path) - 1; depth > fits && depth+e.heights.Of(value) > MaxStateDepth {
		return fmt.Errorf("would nest the state deeper than the limit of %d levels", MaxStateDepth)
	}
	if e.atRoot() && value.Child(reservedKey) != nil {
		return errWritesReserved
	}
	before := e.observe()
	switch {
	case here.node != nil:
		here.node.Take(value)
	case e.isElement():
		here.node = value
		e.path[len(e.path)-2].node.Insert(here.index, value)
	default:
		e.attach(value)
	}
	e.record(before)
	return nil
}
