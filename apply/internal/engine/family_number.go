package engine

import (
	"github.com/stateup/stateup/apply/internal/number"
	"github.com/stateup/stateup/apply/internal/tree"
)

func calculate(op number.Operator) action {
	return func(_ commandContext, target *tree.Node, arg argument) error {
		return setResult(target, op, arg.Number())
	}
}

func calculateFloat(op number.Operator) action {
	return func(_ commandContext, target *tree.Node, arg argument) error {
		return setResult(target, op, number.FromFloat(arg.Number().Float64()))
	}
}

func setResult(target *tree.Node, op number.Operator, operand number.Number) error {
	result, err := op.Apply(target.Number(), operand)
	if err != nil {
		return err
	}
	target.SetNumber(result)
	return nil
}

// takeIf takes the argument if it compares with the target as order says.
func takeIf(order int) action {
	return func(_ commandContext, target *tree.Node, arg argument) error {
		if !target.Value().HasOrder() {
			return needs("a number that has an order", target.Value())
		}
		if tree.Compare(arg.Value, target.Value()) == order {
			target.Set(arg.Value)
		}
		return nil
	}
}
