package tree

import "strings"

// Kind is the type of a value. Kinds combine with | into sets.
type Kind uint8

// The kinds.
const (
	Missing Kind = 0
	Null    Kind = 1 << iota
	Bool
	Number
	String
	List
	Object

	Container = List | Object
	Any       = Null | Bool | Number | String | Container
)

func kindOf(text string) Kind {
	switch text[0] {
	case '{':
		return Object
	case '[':
		return List
	case '"':
		return String
	case 't', 'f':
		return Bool
	case 'n':
		return Null
	}
	return Number
}

// String names the kinds as a message does: "a list or an object".
func (k Kind) String() string {
	switch k {
	case Missing:
		return "nothing"
	case Null:
		return "null"
	case Bool:
		return "a boolean"
	case Number:
		return "a number"
	case String:
		return "a string"
	case List:
		return "a list"
	case Object:
		return "an object"
	case Any:
		return "a value"
	}
	var names []string
	for kind := Null; kind <= Object; kind <<= 1 {
		if k&kind != 0 {
			names = append(names, kind.String())
		}
	}
	return strings.Join(names, " or ")
}
