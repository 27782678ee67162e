package apply

import (
	"errors"
	"strconv"

	tree "github.com/stateup/stateup/apply/internal/oldtree"
)

var errOnRoot = errors.New("cannot act on the root; put it under a key")

func valueSet(e *engine, target, value *tree.Node) error {
	if e.atRoot() && value.Child(reservedKey) != nil {
		return errWritesReserved
	}
	target.Set(value.Raw())
	return nil
}

func valueKeep(*engine, *tree.Node, *tree.Node) error { return nil }

func valueDelete(e *engine, _, _ *tree.Node) error {
	switch {
	case e.atRoot():
		return errOnRoot
	case e.isElement() && e.path[len(e.path)-1].key != "": // named by index, not by $list.each
		return errors.New("cannot remove an element by its index; use $list.pop on the list")
	}
	e.removeTarget()
	return nil
}

func strAppend(_ *engine, target, text *tree.Node) error {
	target.AppendString(text.Raw())
	return nil
}

func boolToggle(_ *engine, target, _ *tree.Node) error {
	target.Set(strconv.FormatBool(!target.IsTrue()))
	return nil
}

func timeNow(e *engine, target, format *tree.Node) error {
	switch {
	case e.atRoot():
		return errOnRoot
	case format.Is(tree.String) && format.Text() == "unix":
		target.Set(strconv.FormatInt(e.state.now.Unix(), 10))
	default:
		target.Set(quoteTime(e.state.now))
	}
	return nil
}
