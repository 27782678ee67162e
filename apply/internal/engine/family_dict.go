package engine

import (
	"fmt"

	"github.com/stateup/stateup/apply/internal/expiry"
	"github.com/stateup/stateup/apply/internal/keypath"
	"github.com/stateup/stateup/apply/internal/tree"
)

func dictTop(_ commandContext, object *tree.Node, count argument) error {
	if member := object.KeepTop(count.Number().Index()); member != nil {
		return unrankable(keypath.Path{member.Key()}, member.Value())
	}
	return nil
}

func unrankable(at keypath.Path, found tree.Value) error {
	return fmt.Errorf("%w at %s", needs("numbers to rank", found), at)
}

func dictRename(ctx commandContext, object *tree.Node, keys argument) error {
	from, to := keys.At(0), keys.At(1)
	member := object.Get(from.Text())
	switch {
	case ctx.cursor().atRoot() && to.Text() == expiry.Key:
		return errWritesReserved
	case member == nil:
		return fmt.Errorf("found no member %s", from.Preview())
	case object.Get(to.Text()) != nil:
		return fmt.Errorf("would overwrite the member %s; delete that first", to.Preview())
	}
	member.Rename(to.JSON())
	return nil
}
