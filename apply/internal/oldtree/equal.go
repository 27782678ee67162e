package oldtree

import (
	"hash/maphash"

	"github.com/stateup/stateup/apply/internal/number"
)

// Equal compares by value: 1 equals 1.0, NaN equals NaN, and neither key order
// nor escapes matter. Either node may be nil.
func Equal(a, b *Node) bool { return equal(a, b, false) }

// Identical is Equal, except that an integer differs from any float, and -0.0 from 0.0.
func Identical(a, b *Node) bool { return equal(a, b, true) }

// SameText is a quick test for Identical that may wrongly say no.
func SameText(a, b *Node) bool {
	return a != nil && b != nil && a.asRead() && b.asRead() && a.raw == b.raw
}

func equal(a, b *Node, exact bool) bool {
	if a.Kind() != b.Kind() {
		return false
	}
	switch a.Kind() {
	case Missing, Null:
		return true
	case Bool:
		return a.raw == b.raw
	case String:
		// An escape is at most six bytes for one, so this spares decoding a long string.
		return a.Size() <= 6*b.Size() && b.Size() <= 6*a.Size() && a.Text() == b.Text()
	case Number:
		x, y := a.Number(), b.Number()
		return x == y || !exact && (x.Form == number.Float || y.Form == number.Float) && number.Compare(x, y) == 0
	}
	// Comparing long texts at every level of a deep value would be quadratic.
	if len(a.raw) < blockSize && SameText(a, b) {
		return true
	}
	if a.Len() != b.Len() {
		return false
	}
	for i, member := range a.Members() {
		var other *Node
		if a.kind == Object {
			other = b.Get(member.key)
		} else {
			other = b.At(i)
		}
		if !equal(member, other, exact) {
			return false
		}
	}
	return true
}

var hashSeed = maphash.MakeSeed()

// hash returns the same for values that are Equal.
func hash(n *Node) uint64 {
	switch n.Kind() {
	case Missing:
		return 0
	case Number:
		return maphash.Comparable(hashSeed, n.Number().Canonical())
	case String:
		return maphash.String(hashSeed, n.Text())
	case List, Object:
		sum := uint64(n.kind)
		for i, member := range n.Members() {
			place := uint64(i)
			if n.kind == Object {
				place = maphash.String(hashSeed, member.key)
			}
			sum += maphash.Comparable(hashSeed, [2]uint64{place, hash(member)})
		}
		return sum
	default:
		return uint64(n.raw[0])
	}
}
