package apply

import (
	"fmt"

	tree "github.com/stateup/stateup/apply/internal/oldtree"
)

func dictTop(_ *engine, object, count *tree.Node) error {
	if member := object.KeepTop(count.Number().Index()); member != nil {
		return unrankable(Path{member.Key()}, member)
	}
	return nil
}

func dictRename(e *engine, object, keys *tree.Node) error {
	from, to := keys.At(0), keys.At(1)
	member := object.Get(from.Text())
	switch {
	case e.atRoot() && to.Text() == reservedKey:
		return errWritesReserved
	case member == nil:
		return fmt.Errorf("found no member %s", preview(from))
	case object.Get(to.Text()) != nil:
		return fmt.Errorf("would overwrite the member %s; delete that first", preview(to))
	}
	member.Rename(to.Text(), to.Raw())
	e.ahead.forget()
	return nil
}
