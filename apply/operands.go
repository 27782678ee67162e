package apply

import tree "github.com/stateup/stateup/apply/internal/oldtree"

// operand is a kind of argument. It is checked before the target is looked at,
// so that a bad one is reported even where there is nothing to do.
type operand struct {
	description string
	accepts     func(*tree.Node) bool
}

func ofKind(kinds tree.Kind) func(*tree.Node) bool {
	return func(n *tree.Node) bool { return n.Is(kinds) }
}

var (
	anyValue        = operand{"any value", ofKind(tree.Any)}
	aBoolean        = operand{"true or false", ofKind(tree.Bool)}
	aNumber         = operand{"a number", ofKind(tree.Number)}
	aString         = operand{"a string", ofKind(tree.String)}
	aList           = operand{"a list", ofKind(tree.List)}
	anUpdate        = operand{"an update object", ofKind(tree.Object)}
	conditions      = operand{"an object of conditions", ofKind(tree.Object)}
	anInteger       = operand{"an integer", (*tree.Node).IsInteger}
	anOrderedNumber = operand{"a number", (*tree.Node).Rankable}

	anOrderedValue = operand{"a number or a string", func(n *tree.Node) bool {
		return tree.Comparable(n, n)
	}}
	aCount = operand{"an integer of 0 or more", func(n *tree.Node) bool {
		return n.IsInteger() && n.Number().Index() >= 0
	}}
	nullOrTrue = operand{"null or true", func(n *tree.Node) bool {
		return n.Is(tree.Null) || n.IsTrue()
	}}
	anIndexOrNull = operand{"an integer or null", func(n *tree.Node) bool {
		return n.Is(tree.Null) || n.IsInteger()
	}}
	anIndexAndValue = operand{"[index, value]", func(n *tree.Node) bool {
		return isPair(n) && n.At(0).IsInteger()
	}}
	twoKeys = operand{`["old", "new"]`, func(n *tree.Node) bool {
		return isPair(n) && n.At(0).Is(tree.String) && n.At(1).Is(tree.String)
	}}
	aSortOrder = operand{`null or {"by": key, "reverse": boolean}`, func(n *tree.Node) bool {
		_, ok := sortOrder(n)
		return ok
	}}
	aTimeFormat = operand{`null, "iso" or "unix"`, func(n *tree.Node) bool {
		return n.Is(tree.Null) || n.Is(tree.String) && (n.Text() == "iso" || n.Text() == "unix")
	}}
	aDeadline       = operand{`seconds, a duration such as "1h30m" or an RFC 3339 time`, isDeadline}
	aDeadlineOrNull = operand{`seconds, a duration such as "1h30m", an RFC 3339 time or null`, func(n *tree.Node) bool {
		return n.Is(tree.Null) || isDeadline(n)
	}}
)

func isPair(n *tree.Node) bool { return n.Is(tree.List) && n.Len() == 2 }
