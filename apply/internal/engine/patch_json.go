package engine

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/stateup/stateup/apply/internal/keypath"
	"github.com/stateup/stateup/apply/internal/number"
	"github.com/stateup/stateup/apply/internal/syntax"
	"github.com/stateup/stateup/apply/internal/tree"
	"github.com/stateup/stateup/apply/internal/update"
)

// PatchError is an operation of a patch that failed.
type PatchError struct {
	Warning
	// TestFailed marks a "test" operation that was false.
	TestFailed bool
}

func (e *PatchError) Error() string { return e.String() }

var (
	errNoValue  = needs("a value", tree.Value{})
	errNoParent = errors.New("needs the parent of its destination, which is missing; add that first")
)

// operation is a step of an RFC 6902 patch, and the member of the document that it is.
type operation struct {
	update.Operation
	member update.Member
}

func (r *run) jsonPatch(patch update.Member) {
	for member := range patch.Children() {
		op, _ := update.ReadOperation(member) // checked when it was parsed
		if err := r.runOperation(operation{op, member}); err != nil {
			failure := &PatchError{Warning: r.warning(member, fmt.Errorf("%s %w", op.Name, err)), TestFailed: op.Name == "test"}
			failure.Command = syntax.Clip(op.Name)
			r.err = failure
		}
		r.at.goToRoot()
		if r.stopped() {
			return
		}
	}
}

func (r *run) runOperation(op operation) error {
	r.at.budget.charge(op.Value.Size())
	if op.Name == "add" {
		return r.add(op, r.at.tree.New(op.Value))
	}
	existing := op.Path
	if op.Name == "move" || op.Name == "copy" {
		existing = op.From
	}
	if err := r.walk(existing, errNoValue); err != nil {
		return err
	}
	switch op.Name {
	case "replace":
		return r.write(op, r.at.tree.New(op.Value))
	case "copy":
		clone := r.at.tree.New(r.at.target().Value())
		err := r.add(op, clone)
		r.at.budget.charge(clone.Value().Size()) // once it is in the state, where it will be measured
		return err
	case "move":
		return r.move(op)
	case "remove":
		if r.at.atRoot() {
			return errors.New("cannot remove the whole state")
		}
		r.removeTarget(op.member)
	default:
		if found := r.at.target().Value(); !tree.Equal(found, op.Value) {
			return fmt.Errorf("needs %s, found %s", op.Value.Preview(), found.Preview())
		}
	}
	return nil
}

// walk makes the value at path the target, and returns ifMissing if it is not there.
func (r *run) walk(path keypath.Path, ifMissing error) error {
	r.at.goToRoot()
	for _, key := range path {
		if err := r.enterByPointer(key); err != nil {
			return err
		}
		if r.at.target() == nil {
			return ifMissing
		}
	}
	return nil
}

// enterByPointer is enter without indices from the end, which RFC 6901 lacks.
func (r *run) enterByPointer(key string) error {
	isFromEnd := r.at.target().Is(tree.List) && strings.HasPrefix(key, "-")
	err := r.at.enter(key, update.Member{})
	switch {
	case isFromEnd:
		return fmt.Errorf("needs an index from 0, found %s", quoteKey(key))
	case err != nil:
		return fmt.Errorf("failed: %w", err)
	}
	return nil
}

// move takes the target to op's path. It is a rename, so deadlines go along.
func (r *run) move(op operation) error {
	if len(op.Path) >= len(op.From) && slices.Equal(op.Path[:len(op.From)], op.From) {
		if len(op.Path) == len(op.From) {
			return nil
		}
		return errors.New("cannot put a value inside itself")
	}
	source, deadline := r.at.target(), r.at.deadline()
	source.PrepareToMove()
	r.removeTarget(op.member)
	if err := r.add(op, source); err != nil {
		return err
	}
	if !deadline.IsZero() {
		r.at.resolveDeadlines()
		r.at.deadlines.Set(r.at.target(), deadline)
	}
	return nil
}

// add is "add" of a node that is in no container.
func (r *run) add(op operation, value *tree.Node) error {
	if len(op.Path) == 0 {
		r.at.goToRoot()
		return r.write(op, value)
	}
	last := len(op.Path) - 1
	if err := r.walk(op.Path[:last], errNoParent); err != nil {
		return err
	}
	if index, ok := insertionIndex(r.at.target(), op.Path[last]); ok {
		r.at.enterMember(nil, index)
	} else if err := r.enterByPointer(op.Path[last]); err != nil {
		return err
	}
	return r.write(op, value)
}

// insertionIndex returns where key inserts, if parent is a list that has such a place.
func insertionIndex(parent *tree.Node, key string) (index int, ok bool) {
	switch {
	case !parent.Is(tree.List):
		return 0, false
	case key == "-":
		return parent.Len(), true
	case !number.IsInteger(key) || key[0] == '-':
		return 0, false
	}
	index = number.Parse(key).Index()
	return index, index <= parent.Len()
}

// write puts a node that is in no container at the target, or in a list before it.
func (r *run) write(op operation, value *tree.Node) error {
	// What comes from op.From is known to fit at that depth.
	if depth := r.at.depth(); depth > len(op.From) && depth+r.heights.Of(value) > tree.MaxDepth {
		return fmt.Errorf("would nest the state deeper than the limit of %d levels", tree.MaxDepth)
	}
	before := r.observe(false)
	switch here := r.at.here(); {
	case here.node != nil:
		if err := r.at.prepareToReplace(value.Value()); err != nil {
			return err
		}
		here.node.Take(value)
	case here.isElement():
		here.node = value
		r.at.steps[r.at.depth()-1].node.Insert(here.index, value)
	default:
		r.at.attach(value)
	}
	r.explainChange(op.member, before)
	return nil
}
