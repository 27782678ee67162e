package cmd

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/stateup/stateup/apply"
	"github.com/stateup/stateup/apply/txn"
	"github.com/stateup/stateup/cmd/internal/jsonout"
	"github.com/stateup/stateup/cmd/internal/terminal"
)

// oneCommand is a verb made from a row of the language's table.
type oneCommand struct {
	commitOptions
	streamOptions
	row               *apply.Command
	asText, asJSON    bool
	argumentFile      optionalText // --from
	popTo             optionalText // --to
	explainsCondition bool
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
	argument := "ARG"
	if row.Optional {
		argument = "[ARG]"
	}
	verb := &cobra.Command{
		Use:   name + " STATE PATH " + argument,
		Short: row.Effect,
		Long: fmt.Sprintf("%s.\n\nARG, as JSON:       %s\nIf PATH is missing: %s\nIn an update:       {\"key\": {%q: ARG}}",
			row.Effect, row.Argument(), row.IfMissing(), row.Name),
		Example:           "  stateup " + name + " state.json " + row.Example,
		Args:              o.checkArguments,
		ValidArgsFunction: s.completeStateThenPath,
		RunE:              s.runs(func(args []string) error { return o.run(s, args) }),
	}
	verb.Flags().BoolVarP(&o.asText, "string", "s", false, "take ARG as text, exactly as it is")
	verb.Flags().BoolVar(&o.asJSON, "json", false, "take ARG as JSON, even a number in place of a string")
	verb.Flags().Var(o.argumentFile.flag("FILE"), "from", "read ARG from this file, or - for standard input")
	addWaitFlag(verb, &o.wait)
	if o.pops() {
		verb.Flags().Var(o.popTo.flag("PATH"), "to", "append what was removed to this list, in the same commit")
		completeFlag(verb, "to", s.completePath)
	}
	if row.IsCondition() {
		s.addVariableFlags(verb.Flags())
		s.addAtFlag(verb)
		verb.Flags().BoolVar(&o.skipOK, "skip-ok", false, "exit 0 even if the condition is false")
		verb.Flags().BoolVar(&o.explainsCondition, "explain", false, "say what was found")
	} else {
		o.addFlags(s, verb)
		o.addStreamFlags(verb)
	}
	return verb
}

func (o *oneCommand) checkArguments(verb *cobra.Command, args []string) error {
	if o.argumentFile.given && len(args) == 3 {
		return errors.New("--from takes the place of ARG, so give only one of them")
	}
	if o.argumentFile.given || o.row.Optional {
		return between(2, 3)(verb, args)
	}
	return between(3, 3)(verb, args)
}

// checkFlags refuses what cannot go with --each, or without it.
func (o *oneCommand) checkFlags(args []string) error {
	if o.each == noRecords {
		if o.follow {
			return usageError("--follow needs --each, which says what to take from standard input")
		}
		return nil
	}
	switch {
	case o.popTo.given:
		return usageError("--to moves one element, so it cannot go with --each")
	case o.argumentFile.text == standardStream:
		return usageError("standard input cannot carry both ARG and the records of --each")
	case o.asText && len(args) == 3 && strings.Contains(args[2], "{{") && strings.Contains(args[2], "}}"):
		return usageError("with -s, no record would fill ARG; drop -s, and write it as JSON: '%s'", jsonout.Quote(args[2]))
	}
	return o.checkStream(&o.commitOptions, args[0])
}

func (o *oneCommand) run(s *session, args []string) error {
	if err := o.checkFlags(args); err != nil {
		return err
	}
	readPath := s.path
	if o.each != noRecords {
		readPath = s.openPath
	}
	path, err := readPath(args[1])
	if err != nil {
		return err
	}
	argument, err := o.argument(s, args)
	if err != nil {
		return err
	}
	update, err := newVerbUpdate(path, o.row.Name, argument, s.variables)
	if err != nil {
		return err
	}
	c, err := o.newCommit(s, args[0])
	if err != nil {
		return err
	}
	c.failOnFirstWarning()
	c.request.Checks = append(c.request.Checks, o.checks(path, argument)...)
	if o.each == noRecords {
		return o.runOnce(c, path, argument, update)
	}
	template, err := update.template()
	if err != nil {
		return err
	}
	return o.runEach(c, template, o.reviewer(path, argument, template))
}

func (o *oneCommand) runOnce(c *commit, path apply.TypedPath, argument verbArgument, update verbUpdate) error {
	documents, err := update.parse()
	if err != nil {
		return err
	}
	c.isPop = o.pops()
	c.request.Documents = documents
	switch {
	case o.row.IsCondition():
		return o.runCondition(c, path.Keys(), argument)
	case o.popTo.given:
		if err := o.keepPopped(c); err != nil {
			return err
		}
	case o.deletes(argument):
		c.request.Prepare = func(state *apply.State) (apply.Batch, error) {
			if !path.NamesElement(state) {
				return documents, nil
			}
			deletion, err := elementDeletion(path, state, c.variables)
			if err != nil {
				return nil, err
			}
			return deletion.parse()
		}
	case c.printsOnlyAnswer() && !o.pops():
		c.request.Reads = []txn.Read{{Path: path.Keys(), OnlyScalar: true}}
	}
	return c.run()
}

func (o *oneCommand) runCondition(c *commit, path apply.Path, argument verbArgument) error {
	c.dryRun = true // it writes nothing, so it needs no lock and no write access
	if !o.explainsCondition {
		return c.run()
	}
	// The language explains only a condition that is false, as the reason for a skip.
	c.request.Explain = true
	c.request.ExplainAt = path
	var found string
	c.request.Checks = append(c.request.Checks, txn.Check{Before: func(state *apply.State) error {
		found = preview(state.Get(path))
		return nil
	}})
	result, err := c.attempt()
	if err := c.conclude(result, err); err != nil || result.AllSkipped() {
		return err
	}
	line := fmt.Sprintf("%s: %s %s is true of %s", path, o.row.Name, preview(argument.value), found)
	return c.print([]byte(terminal.OneLine(line) + "\n"))
}

// keepPopped is --to: a worker that dies with its job has then not lost it.
func (o *oneCommand) keepPopped(c *commit) error {
	to, err := c.path(o.popTo.text)
	if err != nil {
		return err
	}
	c.request.Checks = append(c.request.Checks, txn.Check{Before: to.CheckCreatable})
	c.request.AfterPop = func(popped apply.Value) (apply.Batch, error) {
		update, err := newVerbUpdate(to, "$list.append", verbArgument{value: popped, isText: true}, c.variables)
		if err != nil {
			return nil, err
		}
		return update.parse()
	}
	return nil
}

func (o *oneCommand) pops() bool { return o.row.Name == "$list.pop" }
