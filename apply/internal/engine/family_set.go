package engine

import "github.com/stateup/stateup/apply/internal/tree"

func setAdd(_ commandContext, set *tree.Node, arg argument) error {
	if !set.Contains(tree.Query{{Value: arg.Value}}) {
		set.Append(arg.Value)
	}
	return nil
}

func setRemove(_ commandContext, set *tree.Node, arg argument) error {
	if !set.RemoveAll(tree.Query{{Value: arg.Value}}) {
		return noSuchElement(arg.Value)
	}
	return nil
}

func setDiscard(_ commandContext, set *tree.Node, arg argument) error {
	set.RemoveAll(tree.Query{{Value: arg.Value}})
	return nil
}

// forEachElement runs an action that cannot fail for each element of the argument.
func forEachElement(run action) action {
	return func(ctx commandContext, list *tree.Node, values argument) error {
		list.ExpectQueries(values.Len())
		for _, value := range values.Members {
			_ = run(ctx, list, argument{value, values.member})
		}
		return nil
	}
}
