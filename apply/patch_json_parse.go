package apply

import (
	"errors"
	"fmt"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/stateup/stateup/apply/internal/keypath"
	tree "github.com/stateup/stateup/apply/internal/oldtree"
	"github.com/stateup/stateup/apply/internal/syntax"
)

// operation is one step of an RFC 6902 patch.
type operation struct {
	name       string
	path, from Path
	value      string
}

// operations parses and checks a JSON Patch.
func (p *parser) operations(kind jsontext.Kind) error {
	start := syntax.SkipSpace(p.source.text, p.offset())
	if kind != '[' || p.source.text[start] != '[' {
		if err := p.value(0, 1, false); err != nil {
			return err
		}
		return &syntax.Problem{Offset: start, Cause: "a JSON Patch " + needs("to be a list of operations", tree.New(p.current.value(0))).Error()}
	}
	if _, err := p.decoder.ReadToken(); err != nil {
		return err
	}
	for p.decoder.PeekKind() != ']' {
		i := len(p.current.members)
		p.current.members = append(p.current.members, member{})
		if err := p.value(i, 2, true); err != nil {
			return err
		}
		if _, err := p.current.operation(i); err != nil {
			return &syntax.Problem{Offset: int(p.current.members[i].start), Cause: err.Error()}
		}
	}
	_, err := p.decoder.ReadToken()
	p.finish(0, start, 0)
	return err
}

// operation reads member i as an operation. As the RFC says, members that it
// does not define are ignored, and those that it does must not be repeated.
func (d *Document) operation(i int) (op operation, err error) {
	if d.members[i].holds&isObject == 0 {
		return op, fmt.Errorf("an operation %w", needs("to be an object", tree.New(d.value(i))))
	}
	if op.name, err = d.textField(i, "op"); err != nil {
		return op, err
	}
	switch op.name {
	case "add", "replace", "test":
		op.value, err = d.field(i, "value")
	case "move", "copy":
		op.from, err = d.pointerField(i, "from")
	case "remove":
	default:
		err = fmt.Errorf("%q is not an operation; use add, remove, replace, move, copy or test", syntax.Clip(op.name))
	}
	if err == nil {
		op.path, err = d.pointerField(i, "path")
	}
	return op, err
}

func (d *Document) field(i int, name string) (raw string, err error) {
	for child := range d.children(i) {
		if d.key(child) != name {
			continue
		}
		if raw != "" {
			return "", fmt.Errorf("the operation repeats %q", name)
		}
		raw = d.value(child)
	}
	if raw == "" {
		return "", fmt.Errorf("the operation has no %q", name)
	}
	return raw, nil
}

func (d *Document) textField(i int, name string) (string, error) {
	raw, err := d.field(i, name)
	if err != nil {
		return "", err
	}
	if raw[0] != '"' {
		return "", errors.New(syntax.Quote(name) + " " + needs("to be a string", tree.New(raw)).Error())
	}
	return syntax.Unquote(raw), nil
}

func (d *Document) pointerField(i int, name string) (Path, error) {
	pointer, err := d.textField(i, name)
	if err != nil {
		return nil, err
	}
	return keypath.ParsePointer(pointer)
}
