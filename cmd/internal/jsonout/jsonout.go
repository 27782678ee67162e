// Package jsonout builds the JSON that the command prints for programs. It is
// sjson, less its habit of spelling < and & as escapes.
package jsonout

import (
	"strconv"
	"strings"

	"github.com/tidwall/sjson"

	"github.com/stateup/stateup/apply"
)

// Object is the text of a JSON object; the zero Object gets its braces with its
// first member. A member keeps the place where it was first set. Its name is a
// word of ours and never a user's key, since sjson reads it as a path.
type Object string

// SetRaw sets a member to JSON text.
func (o *Object) SetRaw(name, json string) {
	text, err := sjson.SetRaw(string(*o), name, json)
	if err != nil {
		panic(err) // only a name that is no path can fail
	}
	*o = Object(text)
}

// SetString sets a member to a string. Bytes that are not UTF-8 become U+FFFD.
func (o *Object) SetString(name, text string) {
	o.SetRaw(name, Quote(strings.ToValidUTF8(text, "\uFFFD")))
}

// SetInt sets a member to an integer.
func (o *Object) SetInt(name string, number int) { o.SetRaw(name, strconv.Itoa(number)) }

// Quote returns text as a JSON string, spelt as it would be in a state.
func Quote(text string) string { return apply.StringValue(text).String() }

// List joins JSON texts into a list.
func List(elements []string) string { return "[" + strings.Join(elements, ",") + "]" }

// Keys returns a path as the list of its keys.
func Keys(path apply.Path) string {
	keys := make([]string, len(path))
	for i, key := range path {
		keys[i] = Quote(key)
	}
	return List(keys)
}
