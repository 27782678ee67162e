package cmd

import (
	"errors"
	"fmt"
	"maps"

	"github.com/stateup/stateup/apply"
	"github.com/stateup/stateup/apply/txn"
)

// verbUpdate is the update that a one-command verb stands for. The parser fills
// its PATH and ARG together, so that nothing is filled twice.
type verbUpdate struct {
	text    string
	options apply.ParseOptions
}

func newVerbUpdate(path apply.TypedPath, command string, argument verbArgument, variables apply.Variables) (verbUpdate, error) {
	if path.Len() >= apply.MaxUpdateDepth {
		return verbUpdate{}, fmt.Errorf("PATH is deeper than an update's limit of %d levels", apply.MaxUpdateDepth)
	}
	json := argument.value.String()
	if argument.isText {
		// As a variable it is data, and no placeholder in it is filled.
		name := "--string"
		for variables[name].Exists() {
			name += "-"
		}
		variables = maps.Clone(variables)
		variables[name] = argument.value
		json = `"{{` + name + `}}"`
	}
	return verbUpdate{path.Update(command, json), apply.ParseOptions{Variables: variables}}, nil
}

// elementDeletion is value.delete for an element of a list, which in an update is
// a $list.pop on the list. A missing element, like a missing member, is no error.
func elementDeletion(path apply.TypedPath, state *apply.State, variables apply.Variables) (verbUpdate, error) {
	if !path.Exists(state) {
		return verbUpdate{text: "{}"}, nil
	}
	index, err := apply.ParseValue("PATH", path.Keys()[path.Len()-1])
	if err != nil {
		return verbUpdate{}, err
	}
	return newVerbUpdate(path.Parent(), "$list.pop", verbArgument{value: index}, variables)
}

func (u verbUpdate) parse() (apply.Batch, error) {
	documents, err := apply.Parse("", []byte(u.text), u.options)
	return txn.List(documents...), aboutArgument(err)
}

// template is parse for --each.
func (u verbUpdate) template() (*apply.Template, error) {
	template := apply.NewTemplate(u.options)
	return template, aboutArgument(template.Add("", []byte(u.text)))
}

// aboutArgument drops the place of a syntax error, which is in text that the user never saw.
func aboutArgument(err error) error {
	if syntax, ok := errors.AsType[*apply.SyntaxError](err); ok {
		return errors.New("ARG: " + syntax.Cause)
	}
	return err
}
