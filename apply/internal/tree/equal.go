package tree

import (
	"hash/maphash"
	"math/bits"
	"strings"

	"github.com/stateup/stateup/apply/internal/number"
	"github.com/stateup/stateup/apply/internal/syntax"
)

// Equal compares by value: 1 equals 1.0, NaN equals NaN, and neither key order
// nor escapes matter. It is quickest if b is the smaller.
func Equal(a, b Value) bool { return equal(a, b, false) }

// Identical is Equal, except that an integer differs from any float, and -0.0 from 0.0.
func Identical(a, b Value) bool { return equal(a, b, true) }

// SameText is a quick test for Identical that may wrongly say no.
func SameText(a, b Value) bool {
	textA, okA := a.currentText()
	textB, okB := b.currentText()
	return okA && okB && textA == textB
}

func equal(a, b Value, exact bool) bool {
	kind := a.Kind()
	switch {
	case kind != b.Kind():
		return false
	case a.text != "" && a.text == b.text: // only short texts: long ones at every level would be quadratic
		return true
	case kind == String:
		return compareStrings(a, b) == 0
	case kind == Number:
		x, y := a.Number(), b.Number()
		return x == y || !exact && (x.Form == number.Float || y.Form == number.Float) && number.Compare(x, y) == 0
	case kind == List:
		return equalLists(a, b, exact)
	case kind == Object:
		return equalObjects(a, b, exact)
	}
	return a.IsTrue() == b.IsTrue()
}

func equalLists(a, b Value, exact bool) bool {
	if a.Len() != b.Len() {
		return false
	}
	elements := make([]Value, 0, 8)
	for _, element := range b.Members {
		elements = append(elements, element)
	}
	for _, element := range a.Members {
		if !equal(element, elements[0], exact) {
			return false
		}
		elements = elements[1:]
	}
	return true
}

func equalObjects(a, b Value, exact bool) bool {
	a = a.ForLookups()
	count := 0
	for key, member := range b.Members {
		if !equal(a.Child(key), member, exact) {
			return false
		}
		count++
	}
	return count == a.Len()
}

// Comparable reports whether a and b are two strings, or two numbers that have an order.
func Comparable(a, b Value) bool {
	return a.Is(String) && b.Is(String) || a.HasOrder() && b.HasOrder()
}

// Compare orders two Comparable values.
func Compare(a, b Value) int {
	if a.Is(String) {
		return compareStrings(a, b)
	}
	return number.Compare(a.Number(), b.Number())
}

// compareStrings costs no more than the shorter of the two.
func compareStrings(a, b Value) int {
	x, y := a.stringBody(), b.stringBody()
	limit := min(len(x), len(y)) + 1
	return strings.Compare(syntax.Unescape(x, limit), syntax.Unescape(y, limit))
}

var numberSeed = maphash.String(hashSeed, "")

// Hash returns the same for values that are Equal, within one process.
func Hash(v Value) uint64 {
	switch kind := v.Kind(); kind {
	case Number:
		canonical := v.Number().Canonical()
		if canonical.Form == number.Big {
			return maphash.String(hashSeed, canonical.Digits)
		}
		return combine(canonical.Bits^numberSeed, numberSeed)
	case String:
		return maphash.String(hashSeed, v.Text())
	case List:
		sum := uint64(kind)
		for _, element := range v.Members {
			sum = combine(sum, Hash(element))
		}
		return sum
	case Object:
		sum := uint64(kind)
		for key, member := range v.Members {
			sum += combine(maphash.String(hashSeed, key), Hash(member))
		}
		return sum
	default:
		return maphash.String(hashSeed, v.text)
	}
}

// combine hashes a pair of hashes, in which order matters.
func combine(a, b uint64) uint64 {
	high, low := bits.Mul64(a^0x9E3779B97F4A7C15, b^0xC2B2AE3D27D4EB4F)
	return high ^ low
}
