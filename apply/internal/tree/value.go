package tree

import (
	"math"
	"slices"

	"github.com/stateup/stateup/apply/internal/number"
	"github.com/stateup/stateup/apply/internal/syntax"
)

// Value reads a value without making nodes of what is in it. It is good until
// the next change of the tree that it came from. The zero Value is missing.
type Value struct {
	// One of these is set. Text is a scalar or a small container.
	text string
	node *Node
}

// Literal returns the value of checked text.
func Literal(text string) Value {
	if isLarge(text) && kindOf(text)&Container != 0 {
		return Value{node: newTree().New(Value{text: text})} // to be cut into blocks, once
	}
	return Value{text: text}
}

// Value returns a view of n.
func (n *Node) Value() Value {
	if n == nil {
		return Value{}
	}
	if n.form == asText {
		if text, _ := n.currentText(); !isLarge(text) {
			return Value{text: text}
		}
	}
	return Value{node: n}
}

// Kind returns the value's type.
func (v Value) Kind() Kind {
	if v.text != "" {
		return kindOf(v.text)
	}
	return v.node.Kind()
}

// Is reports whether the value has one of the kinds.
func (v Value) Is(kinds Kind) bool { return v.Kind()&kinds != 0 }

// IsInteger reports whether the value is a number written without a point or exponent.
func (v Value) IsInteger() bool { return v.Is(Number) && v.Number().Form != number.Float }

// IsTrue reports whether the value is true.
func (v Value) IsTrue() bool { return v.text == "true" }

// HasOrder reports whether the value is a number other than NaN.
func (v Value) HasOrder() bool {
	if v.text != "" {
		return kindOf(v.text) == Number && v.text != "NaN"
	}
	return v.Is(Number) && !v.Number().IsNaN()
}

// Number returns a number's value.
func (v Value) Number() number.Number {
	if v.text != "" {
		return number.Parse(v.text)
	}
	return v.node.Number()
}

// Text returns a string's decoded text.
func (v Value) Text() string { return syntax.Unescape(v.stringBody(), math.MaxInt) }

func (v Value) stringBody() string {
	if v.text != "" {
		return v.text[1 : len(v.text)-1]
	}
	return v.node.stringBody()
}

// currentText returns text that spells the whole value, if there is any.
func (v Value) currentText() (text string, ok bool) {
	if v.node != nil {
		return v.node.currentText()
	}
	return v.text, v.text != ""
}

func (v Value) isEditedContainer() bool {
	if v.node == nil {
		return false
	}
	_, isText := v.node.currentText()
	return !isText && v.node.Is(Container)
}

// JSON returns the value's text, with any white space. It may alias the tree's.
func (v Value) JSON() string {
	if text, ok := v.currentText(); ok {
		return text
	}
	return v.String()
}

// Len returns how many members a container has, each key counted once.
func (v Value) Len() int {
	if v.node != nil {
		return v.node.Len()
	}
	count := 0
	for range v.Members {
		count++
	}
	return count
}

// Child returns the member or element that key names. v may be anything.
func (v Value) Child(key string) Value {
	switch {
	case v.node != nil:
		return v.node.Child(key).Value()
	case v.Is(List) && number.IsInteger(key):
		return v.At(number.Parse(key).Index())
	case !v.Is(Object):
		return Value{}
	}
	found := ""
	w := walk(v.text)
	for w.next() {
		if w.key() == key {
			found = w.valueText()
		}
	}
	return Value{text: found}
}

// ForLookups returns an object in a form that is quick to ask for many keys.
func (v Value) ForLookups() Value {
	const worthOpening = 512 // bytes: each Child of a text reads all of it
	if len(v.text) > worthOpening {
		return Value{node: newTree().New(v)}
	}
	return v
}

// At returns a list's element i, counted from the end if negative.
func (v Value) At(i int) Value {
	if v.node != nil {
		return v.node.At(i).Value()
	}
	if i < 0 {
		i += v.Len()
	}
	w := walk(v.text)
	for ; w.next(); i-- {
		if i == 0 {
			return w.value()
		}
	}
	return Value{}
}

// Descend returns the value at path.
func (v Value) Descend(path []string) Value {
	for _, key := range path {
		v = v.Child(key)
	}
	return v
}

// Members yields a list's elements with the empty key, or an object's members,
// each key once. The container must not change meanwhile.
func (v Value) Members(yield func(key string, value Value) bool) {
	if v.node != nil {
		v.node.open().markShadowed()
	} else if v.Is(Object) {
		v.smallObjectMembers(yield)
		return
	}
	v.allMembers(func(m member) bool { return m.flags&invisible != 0 || yield(m.key(), m.value) })
}

// smallObjectMembers is Members for an object that is text.
func (v Value) smallObjectMembers(yield func(key string, value Value) bool) {
	type field struct{ key, value string }
	fields := make([]field, 0, smallObject)
	w := walk(v.text)
	for w.next() {
		key := w.key()
		// Repeated keys, and too many to compare in pairs, need a container's care.
		if len(fields) == smallObject || slices.ContainsFunc(fields, func(f field) bool { return f.key == key }) {
			Value{node: newTree().New(v)}.Members(yield)
			return
		}
		fields = append(fields, field{key, w.valueText()})
	}
	for _, f := range fields {
		if !yield(f.key, Value{text: f.value}) {
			return
		}
	}
}

// allMembers yields every member, invisible ones too.
func (v Value) allMembers(yield func(member) bool) {
	if v.node == nil {
		w := walk(v.text)
		w.members(yield)
		return
	}
	for _, b := range v.node.open().blocks {
		if !b.members(yield) {
			return
		}
	}
}

func isEmptyContainer(text string) bool {
	return kindOf(text)&Container != 0 && syntax.SkipSpace(text, 1) == len(text)-1
}
