package apply

import (
	"errors"
	"fmt"
	"strings"

	tree "github.com/stateup/stateup/apply/internal/oldtree"
	"github.com/stateup/stateup/apply/internal/syntax"
)

// Report is what came of applying documents.
type Report struct {
	Applied, Skipped int // documents
	Warnings         []Warning
	Changes          []Change // if Options.Explain asked for them
	Popped           Value    // the last element that $list.pop removed
}

// Place is where in an update something happened, and where in the state.
type Place struct {
	Source  string
	Line    int
	Path    Path
	Command string // empty for a plain key
}

// String returns "source:line: path", or the path alone if there is no source.
func (p Place) String() string {
	if p.Source == "" {
		return p.Path.String()
	}
	return fmt.Sprintf("%s:%d: %s", p.Source, p.Line, p.Path)
}

// Warning is a command that failed, or a condition that could not be decided.
type Warning struct {
	Place
	Message string
	// Document is the index of the document among those applied.
	Document int
	// NothingToPop marks a $list.pop on an empty or missing list.
	NothingToPop bool
}

func (w Warning) String() string { return w.Place.String() + ": " + w.Message }

// place describes the member being applied and its target.
func (e *engine) place() Place {
	m := &e.members[e.at]
	p := Place{Source: e.source.origin.Source, Line: e.lines.lineOf(e.source, int(m.start)), Path: e.currentPath()}
	if !m.role.isPlain() {
		p.Command = syntax.Clip(e.key(e.at))
	}
	return p
}

// warning words a failure. For a command, err continues a sentence that starts with its name.
func (e *engine) warning(err error) Warning {
	w := Warning{Place: e.place(), Message: err.Error(), Document: e.report.Applied + e.report.Skipped}
	if w.Command != "" {
		w.Message = w.Command + " " + w.Message
	}
	return w
}

func (e *engine) warn(err error) {
	w := e.warning(err)
	w.NothingToPop = errors.Is(err, errNothingToPop)
	e.report.Warnings = append(e.report.Warnings, w)
}

func needs(what string, found *tree.Node) error {
	return errors.New("needs " + what + ", found " + describe(found))
}

func describe(n *tree.Node) string {
	switch {
	case n == nil:
		return "nothing"
	case n.Is(tree.Number) && n.Number().IsNaN():
		return "NaN"
	}
	return kindNames(n.Kind())
}

func kindNames(kinds tree.Kind) string {
	if kinds == tree.Any {
		return "a value"
	}
	var names []string
	for _, k := range [...]struct {
		kind tree.Kind
		name string
	}{
		{tree.Null, "null"}, {tree.Bool, "a boolean"}, {tree.Number, "a number"},
		{tree.String, "a string"}, {tree.List, "a list"}, {tree.Object, "an object"},
	} {
		if kinds&k.kind != 0 {
			names = append(names, k.name)
		}
	}
	return strings.Join(names, " or ")
}

func badArgument(row *Command, found *tree.Node) error {
	hint := ""
	switch takesNumber := row.operand.accepts(tree.New("1")); {
	case row.Family() == "int" && found.Is(tree.Number):
		hint = "; for a float, use $float" + strings.TrimPrefix(row.Name, "$int")
	case takesNumber && found.Is(tree.String) && isNumberLiteral(found.Text()):
		hint = "; write the number without quotes, or pass it with --argjson"
	}
	return fmt.Errorf("needs %s as its argument, found %s%s", row.Argument(), preview(found), hint)
}

func isNumberLiteral(text string) bool {
	document, problem := tree.Parse(text)
	return problem == nil && document.Root.Is(tree.Number)
}

// preview returns the start of a value as JSON, at a cost that does not follow its size.
func preview(n *tree.Node) string {
	pieces, _ := n.Render(tree.Compact, syntax.ClipLength)
	var text []byte
	for _, piece := range pieces {
		text = append(text, piece[:min(len(piece), syntax.ClipLength+1)]...)
	}
	return syntax.Clip(string(text))
}
