package number

import (
	"errors"
	"math"
	"math/big"
	"strings"
)

// maxDigits is the longest integer that Python reads or writes.
const maxDigits = 4300

// The ways in which arithmetic fails. Each continues a sentence that starts
// with the name of the operation.
var (
	ErrNotFinite = errors.New("would give a result that is not finite")
	ErrTooLong   = errors.New("is past the limit of 4,300 digits for an integer")
)

// Operator is one of Add, Subtract and Multiply.
type Operator uint8

// The operators.
const (
	Add Operator = iota
	Subtract
	Multiply
)

// Apply returns an integer for two integers, and a float otherwise.
func (op Operator) Apply(a, b Number) (Number, error) {
	if a.Form == Float || b.Form == Float {
		result := operate(op, a.Float64(), b.Float64())
		if math.IsInf(result, 0) || math.IsNaN(result) {
			return Number{}, ErrNotFinite
		}
		return FromFloat(result), nil
	}
	// The float estimate is off by far less than the margin left below 2⁶³.
	if a.Form == Small && b.Form == Small && math.Abs(operate(op, a.Float64(), b.Float64())) < 1<<62 {
		return FromInt(operate(op, int64(a.Bits), int64(b.Bits))), nil
	}
	if a.tooLong() || b.tooLong() { // before parsing, which is not linear
		return Number{}, ErrTooLong
	}
	result := Parse(operateBig(op, a.big(), b.big()).String())
	if result.tooLong() {
		return Number{}, ErrTooLong
	}
	return result, nil
}

func operate[T int64 | float64](op Operator, a, b T) T {
	switch op {
	case Add:
		return a + b
	case Subtract:
		return a - b
	default:
		return a * b
	}
}

func operateBig(op Operator, a, b *big.Int) *big.Int {
	switch op {
	case Add:
		return a.Add(a, b)
	case Subtract:
		return a.Sub(a, b)
	default:
		return a.Mul(a, b)
	}
}

func (n Number) tooLong() bool { return len(strings.TrimPrefix(n.Digits, "-")) > maxDigits }

func (n Number) big() *big.Int {
	i, _ := new(big.Int).SetString(n.String(), 10)
	return i
}
