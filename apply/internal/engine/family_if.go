package engine

import "github.com/stateup/stateup/apply/internal/tree"

// not negates a test. What cannot be decided stays so.
func not(holds test) test {
	return func(ctx commandContext, target *tree.Node, arg argument) (bool, error) {
		answer, err := holds(ctx, target, arg)
		return !answer, err
	}
}

func equals(_ commandContext, target *tree.Node, arg argument) (bool, error) {
	return tree.Equal(target.Value(), arg.Value), nil
}

// compares is true if the target's order against the argument is in the range.
func compares(lowest, highest int) test {
	return func(_ commandContext, target *tree.Node, arg argument) (bool, error) {
		if !tree.Comparable(target.Value(), arg.Value) {
			return false, needs(describe(arg.Value)+" to compare with", target.Value())
		}
		order := tree.Compare(target.Value(), arg.Value)
		return lowest <= order && order <= highest, nil
	}
}

func exists(_ commandContext, target *tree.Node, wanted argument) (bool, error) {
	return (target != nil) == wanted.IsTrue(), nil
}

func has(_ commandContext, target *tree.Node, arg argument) (bool, error) {
	switch {
	case target.Is(tree.List):
		return target.Contains(tree.Query{{Value: arg.Value}}), nil
	case !target.Is(tree.Object):
		return false, needs(tree.Container.String(), target.Value())
	case !arg.Is(tree.String):
		return false, needs("a string as the key of an object", arg.Value)
	}
	return target.Get(arg.Text()) != nil, nil
}

func anyMeets(ctx commandContext, target *tree.Node, conditions argument) (bool, error) {
	if !target.Is(tree.List) {
		return false, needs(tree.List.String(), target.Value())
	}
	return ctx.anyMeets(target, conditions.member)
}
