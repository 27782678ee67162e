// Package number gives JSON numbers Python's meaning: integers of any size,
// IEEE doubles, and exact comparison between the two.
//
// What must remain true: every result, and its spelling, is CPython's; and no
// input costs more than linear time before it is refused.
package number

import (
	"bytes"
	"math"
	"strconv"
	"strings"
)

// Form is how a Number is held.
type Form uint8

// The zero Form belongs to no number.
const (
	Small Form = iota + 1 // an integer that fits an int64, in Bits
	Big                   // any other integer, in Digits
	Float                 // a float64, in Bits
)

// Number is an integer or a float.
type Number struct {
	Digits string
	Bits   uint64
	Form   Form
}

// FromInt returns i as a Number.
func FromInt(i int64) Number { return Number{Form: Small, Bits: uint64(i)} }

// FromFloat returns f as a Number.
func FromFloat(f float64) Number { return Number{Form: Float, Bits: math.Float64bits(f)} }

// Parse reads a checked number literal, in time linear in its length.
func Parse(literal string) Number {
	if i, ok := parseShort(literal); ok {
		return FromInt(i)
	}
	if !IsInteger(literal) {
		f, _ := strconv.ParseFloat(literal, 64) // out of range is ±Inf, as in Python
		return FromFloat(f)
	}
	if len(literal) <= len("-9223372036854775808") {
		if i, err := strconv.ParseInt(literal, 10, 64); err == nil {
			return FromInt(i)
		}
	}
	return Number{Form: Big, Digits: literal}
}

// parseShort reads the commonest numbers, digits alone, in one pass.
func parseShort(literal string) (value int64, ok bool) {
	const alwaysFits = 18 // digits
	if len(literal) > alwaysFits {
		return 0, false
	}
	for i := range len(literal) {
		digit := literal[i] - '0'
		if digit > 9 {
			return 0, false
		}
		value = value*10 + int64(digit)
	}
	return value, true
}

// IsInteger reports whether text is a JSON integer literal.
func IsInteger(text string) bool {
	digits := strings.TrimPrefix(text, "-")
	for i := range len(digits) {
		if digits[i] < '0' || digits[i] > '9' {
			return false
		}
	}
	return len(digits) == 1 || len(digits) > 1 && digits[0] != '0'
}

// Float64 returns the nearest float, which is infinite for a huge integer.
func (n Number) Float64() float64 {
	switch n.Form {
	case Small:
		return float64(int64(n.Bits))
	case Big:
		f, _ := strconv.ParseFloat(n.Digits, 64)
		return f
	default:
		return math.Float64frombits(n.Bits)
	}
}

// Index returns an integer as a list index or length. One that is larger than
// any list is clamped, so that adding a length to it cannot overflow.
func (n Number) Index() int {
	return int(max(-math.MaxInt32, min(n.Float64(), math.MaxInt32)))
}

// IsNaN reports whether n has no place in the order of numbers.
func (n Number) IsNaN() bool { return n.Form == Float && math.IsNaN(n.Float64()) }

// Append writes a finite n as Python's repr does.
func (n Number) Append(dst []byte) []byte {
	switch n.Form {
	case Small:
		return strconv.AppendInt(dst, int64(n.Bits), 10)
	case Big:
		return append(dst, n.Digits...)
	default:
		f := n.Float64()
		if size := math.Abs(f); size != 0 && (size < 1e-4 || size >= 1e16) {
			return strconv.AppendFloat(dst, f, 'e', -1, 64)
		}
		start := len(dst)
		dst = strconv.AppendFloat(dst, f, 'f', -1, 64)
		if bytes.IndexByte(dst[start:], '.') < 0 {
			dst = append(dst, ".0"...)
		}
		return dst
	}
}

func (n Number) String() string { return string(n.Append(nil)) }
