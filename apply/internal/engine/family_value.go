package engine

import (
	"errors"
	"strconv"

	"github.com/stateup/stateup/apply/internal/expiry"
	"github.com/stateup/stateup/apply/internal/tree"
)

func valueSet(ctx commandContext, _ *tree.Node, arg argument) error {
	return ctx.cursor().put(arg.Value)
}

func valueKeep(commandContext, *tree.Node, argument) error { return nil }

func valueDelete(ctx commandContext, _ *tree.Node, _ argument) error {
	at := ctx.cursor()
	switch {
	case at.atRoot():
		return errOnRoot
	case at.here().isElement() && at.here().isNamed(): // by its index, and not by $list.each
		return errors.New("cannot remove an element by its index; use $list.pop on the list")
	}
	at.remove()
	return nil
}

func strAppend(_ commandContext, target *tree.Node, text argument) error {
	target.AppendString(text.Value)
	return nil
}

func boolToggle(_ commandContext, target *tree.Node, _ argument) error {
	target.Set(tree.Literal(strconv.FormatBool(!target.Value().IsTrue())))
	return nil
}

func timeNow(ctx commandContext, _ *tree.Node, format argument) error {
	switch at := ctx.cursor(); {
	case at.atRoot():
		return errOnRoot
	case format.Is(tree.String) && format.Text() == "unix":
		return at.put(tree.Literal(strconv.FormatInt(ctx.now().Unix(), 10)))
	default:
		return at.put(tree.Literal(expiry.Quote(ctx.now())))
	}
}

// logLabel only checks its place: the parser has taken the label.
func logLabel(_ commandContext, _ *tree.Node, arg argument) error {
	if !arg.member.IsLabel() {
		return errors.New("may stand only once, at the top of a document")
	}
	return nil
}
