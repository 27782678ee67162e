package apply

import (
	"fmt"
	"strings"

	"github.com/stateup/stateup/apply/internal/keypath"
	"github.com/stateup/stateup/apply/internal/number"
	"github.com/stateup/stateup/apply/internal/syntax"
)

// Path names a place in a state by its keys; on a list, an integer key names
// an element. The empty Path is the root. ParsePath reads what its String writes.
type Path = keypath.Path

// ParsePath reads the keys of a path such as users.u7, .tags[0] or a["any key"].
// A placeholder is an error.
func ParsePath(text string) (Path, error) {
	typed, err := ParseTypedPath(text, Variables{})
	if err != nil {
		return nil, err
	}
	return typed.Keys(), typed.CheckFilled()
}

// TypedPath is a path as a person typed it. That says more than its keys do, and
// so it can be checked against a state for the usual mistakes. The zero TypedPath
// is the root.
type TypedPath struct{ typed keypath.Typed }

// ParseTypedPath reads a path, and fills the placeholders that variables name.
// Others stay open, for a template to fill.
func ParseTypedPath(text string, variables Variables) (TypedPath, error) {
	typed, err := keypath.Parse(text)
	if err != nil {
		return TypedPath{}, err
	}
	return TypedPath{typed}.Fill(variables)
}

// Fill returns the path as it was typed, with just the placeholders filled that variables name.
func (p TypedPath) Fill(variables Variables) (TypedPath, error) {
	texts := make(map[string]string)
	for _, name := range p.typed.Names() {
		value, isGiven := variables[name]
		if !isGiven {
			continue
		}
		if text, isString := value.Text(); isString {
			texts[name] = text
		} else {
			texts[name] = value.String()
		}
	}
	typed, err := p.typed.Fill(texts)
	return TypedPath{typed}, err
}

// CheckFilled returns an error if a placeholder is open.
func (p TypedPath) CheckFilled() error {
	open := p.typed.Open()
	if len(open) == 0 {
		return nil
	}
	name := syntax.Clip(open[0])
	advice := "give it one with --arg " + name + "=TEXT"
	if !IsVariableName(open[0]) {
		advice = "the name of an --arg is letters, digits, _ and -"
	}
	return fmt.Errorf("{{%s}} in the PATH has no value; %s (for a key with those braces, write %s)", name, advice, p.typed.Literal())
}

// Keys returns the path, up to the first key that has an open placeholder.
func (p TypedPath) Keys() Path { return p.typed.Keys() }

// Len returns the number of keys, also those with open placeholders.
func (p TypedPath) Len() int { return p.typed.Len() }

// Parent returns the path less its last key. It must not be the root.
func (p TypedPath) Parent() TypedPath { return TypedPath{p.typed.Parent()} }

// Get returns the value at the path, which may be missing. Unlike State.Get, it
// never takes an index for the key of an object.
func (p TypedPath) Get(state *State) Value {
	place, exists := p.typed.Find(rootOf(state))
	if !exists {
		return Value{}
	}
	return place.(pathPlace).Value
}

// Exists reports whether the path leads to a value in the state.
func (p TypedPath) Exists(state *State) bool { return p.Get(state).Exists() }

// NamesElement reports whether the last key is an integer, and what it is looked
// up in is a list. The element need not exist.
func (p TypedPath) NamesElement(state *State) bool {
	keys := p.Keys()
	if len(keys) == 0 || len(keys) < p.Len() {
		return false
	}
	last := len(keys) - 1
	return number.IsInteger(keys[last]) && pathPlace{state.Get(keys[:last])}.IsList()
}

// Check refuses a path that is missing, but that would reach further into the
// state with some of its dots as part of a key, as a JSON Pointer, without a
// leading $, or with an index as a key. The error gives that spelling.
func (p TypedPath) Check(state *State) error { return p.typed.Check(rootOf(state)) }

// CheckCreatable is Check for a path that is about to be created if it is missing.
// It also refuses an index, such as [0], that would become the key of an object.
func (p TypedPath) CheckCreatable(state *State) error { return p.typed.CheckCreatable(rootOf(state)) }

// Update returns the text of the update that runs one command at the path. The
// argument is JSON. All placeholders stand in it, for the parser to fill.
func (p TypedPath) Update(command, argument string) string {
	var text strings.Builder
	for i, key := range p.typed.Templates() {
		text.WriteString("{")
		if p.typed.IsUncheckedIndex(i) {
			// This changes no list, and fails on anything else. A missing one is
			// then empty, so the index fails, where it would have become a key.
			text.WriteString(`"$list.extend":[],`)
		}
		text.WriteString(`"` + EscapeKey(key) + `":`)
	}
	text.WriteString(`{"` + command + `":` + argument + "}")
	text.WriteString(strings.Repeat("}", p.Len()))
	return text.String()
}

// pathPlace is a value as a keypath.Place.
type pathPlace struct{ Value }

func rootOf(state *State) pathPlace { return pathPlace{state.Get(Path{})} }

func (p pathPlace) Child(key string) (keypath.Place, bool) {
	child := p.Get(Path{key})
	return pathPlace{child}, child.Exists()
}

func (p pathPlace) IsList() bool { return p.Kind() == List }
