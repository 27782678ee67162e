package cmd

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"github.com/stateup/stateup/apply"
	"github.com/stateup/stateup/apply/txn"
)

// oneCommand is a verb made from a row of the language's table.
type oneCommand struct {
	commitOptions
	row    *apply.Command
	asText bool
}

func oneCommandVerb(row *apply.Command) verb {
	return verb{row.Name[1:], groupOf(row), func(s *session) *cobra.Command { return newOneCommand(s, row) }}
}

func groupOf(row *apply.Command) string {
	switch row.Family() {
	case "int", "float", "num":
		return "Numbers:"
	case "list":
		return "Lists:"
	case "set":
		return "Sets:"
	case "dict":
		return "Objects:"
	case "ttl":
		return "Expiry:"
	case "if":
		return "Conditions (exit 0 if true, 3 if not):"
	}
	return "Values:"
}

func newOneCommand(s *session, row *apply.Command) *cobra.Command {
	o := oneCommand{row: row}
	name := row.Name[1:]
	argument, least := "ARG", 3
	if row.Optional {
		argument, least = "[ARG]", 2
	}
	verb := &cobra.Command{
		Use:   name + " STATE PATH " + argument,
		Short: row.Effect,
		Long: fmt.Sprintf("%s.\n\nARG, as JSON:       %s\nIf PATH is missing: %s\nIn an update:       {\"key\": {%q: ARG}}",
			row.Effect, row.Argument(), row.IfMissing(), row.Name),
		Example:           "  stateup " + name + " state.json " + row.Example,
		Args:              between(least, 3),
		ValidArgsFunction: s.completeStateThenPath,
		RunE:              s.runs(func(args []string) error { return o.run(s, args) }),
	}
	verb.Flags().BoolVarP(&o.asText, "string", "s", false, "take ARG as text, exactly as it is")
	if row.IsCondition() {
		s.addVariableFlags(verb.Flags())
		verb.Flags().BoolVar(&o.skipOK, "skip-ok", false, "exit 0 even if the condition is false")
	} else {
		o.addFlags(s, verb)
	}
	return verb
}

func (o *oneCommand) run(s *session, args []string) error {
	path, err := s.path(args[1])
	if err != nil {
		return err
	}
	documents, err := o.document(s, path, args)
	if err != nil {
		return err
	}
	c, err := o.newCommit(s, args[0])
	if err != nil {
		return err
	}
	c.isOneCommand = true
	c.isPop = o.pops()
	c.events.keepsWarnings = false
	c.request.Strict = true
	c.request.Documents = txn.List(documents...)
	if o.row.IsCondition() {
		c.dryRun = true // it writes nothing, so it needs no lock and no write access
	} else if c.printsOnlyAnswer() && !o.pops() {
		c.request.Reads = []txn.Read{{Path: path, OnlyScalar: true}}
	}
	return c.run()
}

func (o *oneCommand) pops() bool { return o.row.Name == "$list.pop" }

// document builds the update that the verb stands for.
func (o *oneCommand) document(s *session, path apply.Path, args []string) ([]apply.Document, error) {
	argument := "null"
	var options apply.ParseOptions
	switch {
	case o.asText && len(args) < 3:
		return nil, usageError("-s needs an ARG")
	case o.asText:
		value, err := textValue(args[2])
		if err != nil {
			return nil, usageError("ARG: %w", err)
		}
		argument = value.String()
	case len(args) == 3:
		if _, err := apply.ParseValue("ARG", args[2]); err != nil {
			return nil, usageError("%w; ARG is JSON, so to pass it as text, add -s", err)
		}
		// The parser fills PATH and ARG together, so that nothing is filled twice.
		argument = args[2]
		path = apply.ParsePath(args[1])
		options.Variables = s.variables
	}
	if len(path) >= apply.MaxUpdateDepth {
		return nil, fmt.Errorf("PATH is deeper than an update's limit of %d levels", apply.MaxUpdateDepth)
	}
	var keys []string
	for _, key := range path {
		keys = append(keys, ":"+gjson.Escape(apply.EscapeKey(key)))
	}
	update, err := sjson.SetRaw("", strings.Join(append(keys, ":"+gjson.Escape(o.row.Name)), "."), argument)
	if err != nil {
		return nil, fmt.Errorf("cannot build the update: %w", err)
	}
	documents, err := apply.Parse("", []byte(update), options)
	if syntax, ok := errors.AsType[*apply.SyntaxError](err); ok { // its place is in text that the user never saw
		return nil, errors.New("ARG: " + syntax.Cause)
	}
	return documents, err
}
