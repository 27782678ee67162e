package update

import (
	"fmt"

	"github.com/stateup/stateup/apply/internal/keypath"
	"github.com/stateup/stateup/apply/internal/syntax"
	"github.com/stateup/stateup/apply/internal/tree"
)

// Operation is one step of an RFC 6902 patch.
type Operation struct {
	Name       string
	Path, From keypath.Path
	Value      tree.Value
}

var operationNames = []string{"add", "remove", "replace", "move", "copy", "test"}

// operations outlines a JSON Patch, down to the fields of each operation.
func (o *outliner) operations() *syntax.Problem {
	text := o.document.text
	for at := range elements(text) {
		i := len(o.slab) - o.first
		o.slab = append(o.slab, member{start: uint32(at)})
		if _, problem := o.value(i, at, 2, true); problem != nil {
			return problem
		}
	}
	o.slab[o.first] = member{end: uint32(len(text)), size: uint32(len(o.slab) - o.first)}
	return nil
}

func checkOperations(d *Document) *syntax.Problem {
	if d.text[0] != '[' {
		return &syntax.Problem{Cause: "a JSON Patch needs to be a list of operations, found " + Root(d).Value().Kind().String()}
	}
	for m := range Root(d).Children() {
		if _, err := ReadOperation(m); err != nil {
			return &syntax.Problem{Offset: int(m.fields().start), Cause: err.Error()}
		}
	}
	return nil
}

// ReadOperation reads an element of a JSON Patch. As the RFC says, members that
// it does not define are ignored, and those that it does must not be repeated.
func ReadOperation(m Member) (op Operation, err error) {
	if !m.Has(IsOutlined) {
		return op, fmt.Errorf("an operation needs to be an object, found %s", m.Value().Kind())
	}
	if op.Name, err = textField(m, "op"); err != nil {
		return op, err
	}
	switch op.Name {
	case "add", "replace", "test":
		op.Value, err = field(m, "value")
	case "move", "copy":
		op.From, err = pointerField(m, "from")
	case "remove":
	default:
		err = fmt.Errorf("%q is not an operation; use add, remove, replace, move, copy or test", syntax.Clip(op.Name))
	}
	if err != nil {
		return op, err
	}
	op.Path, err = pointerField(m, "path")
	return op, err
}

// missingField needs no formatting until it is shown: most updates lack an "op".
type missingField string

func (name missingField) Error() string { return fmt.Sprintf("the operation has no %q", string(name)) }

func field(m Member, name string) (tree.Value, error) {
	var value tree.Value
	for child := range m.Children() {
		if child.Key() != name {
			continue
		}
		if value.Kind() != tree.Missing {
			return value, fmt.Errorf("the operation repeats %q", name)
		}
		value = child.Value()
	}
	if value.Kind() == tree.Missing {
		return value, missingField(name)
	}
	return value, nil
}

func textField(m Member, name string) (string, error) {
	value, err := field(m, name)
	if err != nil {
		return "", err
	}
	if !value.Is(tree.String) {
		return "", fmt.Errorf("%q needs to be a string, found %s", name, value.Kind())
	}
	return value.Text(), nil
}

func pointerField(m Member, name string) (keypath.Path, error) {
	pointer, err := textField(m, name)
	if err != nil {
		return nil, err
	}
	return keypath.ParsePointer(pointer)
}
