package apply

import (
	"github.com/stateup/stateup/apply/internal/engine"
	"github.com/stateup/stateup/apply/internal/syntax"
	"github.com/stateup/stateup/apply/internal/tree"
)

// Value is a view of a value in a state, good until the state next changes; its
// Copy is good for ever. The zero Value is missing. It has Kind, Get, Members,
// Len, Size, Top, Equal, Text, and JSON and String to write it.
type Value = engine.Value

// Kind is the type of a value.
type Kind = tree.Kind

// The kinds.
const (
	Missing = tree.Missing
	Null    = tree.Null
	Bool    = tree.Bool
	Number  = tree.Number
	String  = tree.String
	List    = tree.List
	Object  = tree.Object
)

// Ranked is a member of an object as Value.Top gives it: its Key, Score and Value.
type Ranked = engine.Ranked

// ParseValue checks the text of one value, which may have comments. source names it in errors.
func ParseValue(source, text string) (Value, error) {
	t, problem := tree.Parse(text, "")
	if problem != nil {
		return Value{}, syntax.Origin{Source: source}.Locate(text, problem)
	}
	return engine.Wrap(t.Root().Value()), nil
}

// ReadValue is ParseValue for the bytes of a file, which may have a byte order mark,
// of UTF-8 or UTF-16. They must not change afterwards.
func ReadValue(source string, data []byte) (Value, error) {
	text, err := syntax.Decode(source, data)
	if err != nil {
		return Value{}, err
	}
	return ParseValue(source, text)
}

// StringValue returns UTF-8 text as a JSON string.
func StringValue(text string) Value { return engine.Wrap(tree.Literal(syntax.Quote(text))) }
