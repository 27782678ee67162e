package engine

import (
	"bytes"
	"cmp"
	"iter"
	"strconv"
	"strings"

	"github.com/stateup/stateup/apply/internal/keypath"
	"github.com/stateup/stateup/apply/internal/limit"
	"github.com/stateup/stateup/apply/internal/syntax"
	"github.com/stateup/stateup/apply/internal/tree"
)

// Value is a view of a value in a state, good until the state next changes; or
// a value of its own. The zero Value is missing.
type Value struct{ value tree.Value }

// Wrap returns a tree's value as callers of the library see it.
func Wrap(v tree.Value) Value { return Value{v} }

// Unwrap is the inverse of Wrap.
func Unwrap(v Value) tree.Value { return v.value }

// Exists reports whether the value is there. null is.
func (v Value) Exists() bool { return v.Kind() != tree.Missing }

// Kind returns the value's type.
func (v Value) Kind() tree.Kind { return v.value.Kind() }

// IsScalar reports whether the value is a number, string or boolean.
func (v Value) IsScalar() bool { return v.value.Is(tree.Number | tree.String | tree.Bool) }

// IsContainer reports whether the value is a list or an object.
func (v Value) IsContainer() bool { return v.value.Is(tree.Container) }

// Size returns the length of the value's text, as it was read. Once the value
// has been changed, that is an estimate.
func (v Value) Size() int { return v.value.Size() }

// Get returns the value at path below v.
func (v Value) Get(path keypath.Path) Value { return Value{v.value.Descend(path)} }

// Equal compares as $if.eq does.
func (v Value) Equal(other Value) bool { return tree.Equal(v.value, other.value) }

// Copy returns a value that shares no memory with any state.
func (v Value) Copy() Value {
	if !v.Exists() {
		return v
	}
	return Value{tree.Literal(v.value.String())}
}

// Text returns the decoded text of a string.
func (v Value) Text() (text string, ok bool) {
	if !v.value.Is(tree.String) {
		return "", false
	}
	return v.value.Text(), true
}

func (v Value) orNull() tree.Value {
	if !v.Exists() {
		return tree.Literal("null")
	}
	return v.value
}

// String returns the value as JSON on one line, in memory of its own. A missing value is null.
func (v Value) String() string { return v.orNull().String() }

// JSON returns the value on one line, or Pretty. A missing value is null.
func (v Value) JSON(spacing Spacing) (Text, error) {
	return WholeText(v.orNull().Render(cmp.Or(spacing, Compact).Style(), limit.MaxSize))
}

// Len returns the size of a list, object or string (in code points); 0 if missing.
func (v Value) Len() (int, error) {
	switch {
	case !v.Exists():
		return 0, nil
	case v.value.Is(tree.String):
		return syntax.CodePoints(v.value.Text()), nil
	case v.IsContainer():
		return v.value.Len(), nil
	}
	return 0, needs("a list, an object or a string", v.value)
}

// Members yields an object's members, each key once, or a list's elements with
// their indices as keys. It keeps nothing. For any other value it yields nothing.
func (v Value) Members() iter.Seq2[string, Value] {
	return func(yield func(string, Value) bool) {
		if !v.IsContainer() {
			return
		}
		isList, index := v.value.Is(tree.List), 0
		for key, member := range v.value.Members {
			if isList {
				key = strconv.Itoa(index)
				index++
			}
			if !yield(key, Value{member}) {
				return
			}
		}
	}
}

// Ranked is a member of an object, and the number that it is ranked by.
type Ranked struct {
	Key          string
	Score, Value Value
}

// Top returns the count highest members of an object, highest first; ties go
// to the lower key. With a path in by, members are records that hold their
// number there, and those that lack it are passed over.
func (v Value) Top(count int, by keypath.Path) ([]Ranked, error) {
	if !v.value.Is(tree.Object) {
		return nil, needs("an object", v.value)
	}
	best, misfit, ok := v.value.Top(count, by)
	if !ok {
		at := append(keypath.Path{misfit}, by...)
		return nil, unrankable(at, v.value.Descend(at))
	}
	top := make([]Ranked, len(best))
	for i, member := range best {
		top[i] = Ranked{strings.Clone(member.Key), Value{member.Member.Descend(by)}, Value{member.Member}}
	}
	return top, nil
}

// Spacing is a choice of white space.
type Spacing uint8

// The spacings.
const (
	AsWritten Spacing = iota // the state's own
	Pretty                   // a member on each line, indented by two spaces
	Compact                  // none
)

// Style returns the spacing as the tree knows it.
func (s Spacing) Style() tree.Style {
	return [...]tree.Style{Pretty: tree.Indented, Compact: tree.Compact}[s]
}

// Text is JSON in pieces, so that the untouched parts of a state need not be
// copied. The pieces are read-only.
type Text [][]byte

// Bytes joins the pieces into memory of their own.
func (t Text) Bytes() []byte { return bytes.Join(t, nil) }

// WholeText returns what was rendered, unless that was cut short by the size limit.
func WholeText(pieces [][]byte, whole bool) (Text, error) {
	if !whole {
		return nil, ErrResultTooLarge
	}
	return pieces, nil
}
