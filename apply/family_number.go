package apply

import (
	"github.com/stateup/stateup/apply/internal/number"
	tree "github.com/stateup/stateup/apply/internal/oldtree"
)

func calculate(op number.Operator) action {
	return func(_ *engine, target, argument *tree.Node) error {
		return setResult(target, op, argument.Number())
	}
}

func calculateFloat(op number.Operator) action {
	return func(_ *engine, target, argument *tree.Node) error {
		return setResult(target, op, number.FromFloat(argument.Number().Float64()))
	}
}

func setResult(target *tree.Node, op number.Operator, operand number.Number) error {
	result, err := op.Apply(target.Number(), operand)
	if err == nil {
		target.SetNumber(result)
	}
	return err
}

// takeIf takes the argument if it compares with the target as order says.
func takeIf(order int) action {
	return func(_ *engine, target, argument *tree.Node) error {
		if !target.Rankable() {
			return needs("a number that has an order", target)
		}
		if tree.Compare(argument, target) == order {
			target.Set(argument.Raw())
		}
		return nil
	}
}
