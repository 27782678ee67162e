package engine

import "github.com/stateup/stateup/apply/internal/tree"

// operand is a kind of argument. It is checked before the target is looked at,
// so that a bad one is reported even where there is nothing to do.
type operand struct {
	description string
	accepts     func(tree.Value) bool
}

func ofKind(kinds tree.Kind) func(tree.Value) bool {
	return func(v tree.Value) bool { return v.Is(kinds) }
}

var (
	anyValue        = operand{"any value", ofKind(tree.Any)}
	aBoolean        = operand{"true or false", ofKind(tree.Bool)}
	aNumber         = operand{"a number", ofKind(tree.Number)}
	aString         = operand{"a string", ofKind(tree.String)}
	aList           = operand{"a list", ofKind(tree.List)}
	anUpdate        = operand{"an update object", ofKind(tree.Object)}
	someConditions  = operand{"an object of conditions", ofKind(tree.Object)}
	anInteger       = operand{"an integer", tree.Value.IsInteger}
	anOrderedNumber = operand{"a number", tree.Value.HasOrder}

	anOrderedValue = operand{"a number or a string", func(v tree.Value) bool {
		return tree.Comparable(v, v)
	}}
	aCount = operand{"an integer of 0 or more", func(v tree.Value) bool {
		return v.IsInteger() && v.Number().Index() >= 0
	}}
	nullOrTrue = operand{"null or true", func(v tree.Value) bool {
		return v.Is(tree.Null) || v.IsTrue()
	}}
	anIndexOrNull = operand{"an integer or null", func(v tree.Value) bool {
		return v.Is(tree.Null) || v.IsInteger()
	}}
	anIndexAndValue = operand{"[index, value]", func(v tree.Value) bool {
		return isPair(v) && v.At(0).IsInteger()
	}}
	twoKeys = operand{`["old", "new"]`, func(v tree.Value) bool {
		return isPair(v) && v.At(0).Is(tree.String) && v.At(1).Is(tree.String)
	}}
	aSortOrder = operand{`null or {"by": key, "reverse": boolean}`, func(v tree.Value) bool {
		_, ok := sortOrder(v)
		return ok
	}}
	someRecords = operand{`{"by": key, "records": [objects]}`, func(v tree.Value) bool {
		return v.Is(tree.Object) && v.Len() == 2 && v.Child("by").Is(tree.String) && v.Child("records").Is(tree.List)
	}}
	aTimeFormat = operand{`null, "iso" or "unix"`, func(v tree.Value) bool {
		return v.Is(tree.Null) || v.Is(tree.String) && (v.Text() == "iso" || v.Text() == "unix")
	}}
	aDeadline       = operand{`seconds, a duration such as "1h30m" or an RFC 3339 time`, isDeadline}
	aDeadlineOrNull = operand{`seconds, a duration such as "1h30m", an RFC 3339 time or null`, func(v tree.Value) bool {
		return v.Is(tree.Null) || isDeadline(v)
	}}
)

func isPair(v tree.Value) bool { return v.Is(tree.List) && v.Len() == 2 }
