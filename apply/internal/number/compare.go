package number

import (
	"cmp"
	"math"
	"strconv"
	"strings"
)

// Canonical returns the same value for all numbers that are equal: a whole
// float becomes that integer.
func (n Number) Canonical() Number {
	if n.Form != Float {
		return n
	}
	switch f := n.Float64(); {
	case math.IsNaN(f):
		return FromFloat(math.NaN())
	case math.IsInf(f, 0) || f != math.Trunc(f):
		return n
	case -(1<<63) <= f && f < 1<<63:
		return FromInt(int64(f))
	default:
		return Number{Form: Big, Digits: strconv.FormatFloat(f, 'f', 0, 64)}
	}
}

// Compare orders two numbers exactly. NaN equals itself and is below the rest.
func Compare(a, b Number) int {
	if a.Form == Float && b.Form == Float {
		return cmp.Compare(math.Float64frombits(a.Bits), math.Float64frombits(b.Bits))
	}
	if a.Form != b.Form {
		a, b = a.Canonical(), b.Canonical()
	}
	switch {
	case a.Form == Small && b.Form == Small:
		return cmp.Compare(int64(a.Bits), int64(b.Bits))
	case a.Form == Big && b.Form == Big:
		size := cmp.Or(cmp.Compare(len(a.Digits), len(b.Digits)), strings.Compare(a.Digits, b.Digits))
		return cmp.Or(cmp.Compare(a.estimate(), b.estimate()), size*int(math.Copysign(1, a.estimate())))
	}
	return cmp.Compare(a.estimate(), b.estimate())
}

// estimate orders canonical numbers of different forms rightly: a float among
// them has a fraction, so is below 2⁵², or is not finite.
func (n Number) estimate() float64 {
	switch {
	case n.Form != Big:
		return n.Float64()
	case n.Digits[0] == '-':
		return -math.MaxFloat64
	}
	return math.MaxFloat64
}
