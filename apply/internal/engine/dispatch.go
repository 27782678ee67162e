package engine

import (
	"errors"
	"fmt"
	"strings"

	"github.com/stateup/stateup/apply/internal/tree"
	"github.com/stateup/stateup/apply/internal/update"
)

// runCommand applies a member of object that is a command, by its row in the table.
func (r *run) runCommand(object, member update.Member) {
	row := &commands[member.Word()]
	arg := argument{member.Value(), member}
	var err error
	switch {
	case !row.operand.accepts(arg.Value):
		err = badArgument(row, arg.Value)
	case member.Has(update.MisplacedCommand):
		err = misplacedCommand(member)
	case row.alone && !standsAlone(object, member):
		err = errors.New("may stand only beside conditions; is one of them mistyped?")
	case !r.explaining || row.nested || row.phase == runsLast: // the last two explain their own changes
		err = r.execute(row, arg)
	default:
		before := r.observe(row.actsInPlace())
		err = r.execute(row, arg)
		r.explainChange(member, before)
	}
	if err != nil {
		r.warn(member, err)
	}
}

func standsAlone(object, member update.Member) bool {
	for sibling := range object.Children() {
		if sibling != member && !onlyConditions(sibling) {
			return false
		}
	}
	return true
}

// execute runs a command whose argument is good, by its row's rules for the target.
func (r *run) execute(row *Command, arg argument) error {
	target := r.at.target()
	if target == nil {
		return r.executeOnMissing(row, arg)
	}
	if !target.Is(row.targets) {
		return needs(row.targets.String(), target.Value())
	}
	if row.targets == tree.Object { // its members may go, or be renamed
		r.at.resolveDeadlines()
	}
	r.at.budget.charge(arg.Size())
	return row.run(r, target, arg)
}

func (r *run) executeOnMissing(row *Command, arg argument) error {
	switch row.ifMissing.does {
	case fails:
		return needs(row.targets.String(), tree.Value{})
	case setsArgument:
		return r.at.put(arg.Value)
	case runsWithNil:
		return row.run(r, nil, arg)
	case startsFrom:
		// It joins the state only on success: a failure creates nothing.
		target := r.at.tree.New(tree.Literal(row.ifMissing.start))
		if err := row.run(r, target, arg); err != nil {
			return err
		}
		r.at.attach(target)
		r.at.budget.charge(arg.Size())
	}
	return nil
}

// needs words a value of the wrong kind.
func needs(what string, found tree.Value) error {
	return errors.New("needs " + what + ", found " + describe(found))
}

func describe(v tree.Value) string {
	if v.Is(tree.Number) && !v.HasOrder() {
		return "NaN"
	}
	return v.Kind().String()
}

func badArgument(row *Command, found tree.Value) error {
	hint := ""
	switch takesNumber := row.operand.accepts(tree.Literal("1")); {
	case row.Family() == "int" && found.Is(tree.Number):
		hint = "; for a float, use $float" + strings.TrimPrefix(row.Name, "$int")
	case takesNumber && found.Is(tree.String) && isNumberLiteral(found.Text()):
		hint = "; write the number without quotes, or pass it with --argjson"
	}
	return fmt.Errorf("needs %s as its argument, found %s%s", row.Argument(), found.Preview(), hint)
}

func isNumberLiteral(text string) bool {
	parsed, problem := tree.ParsePlain(text)
	return problem == nil && parsed.Root().Is(tree.Number)
}

// misplacedCommand words a literal that has a command in it.
func misplacedCommand(member update.Member) error {
	value := member.Value()
	way := "write the data first, and then apply the command at its place"
	if key := member.Key(); key == "$list.append" && value.Is(tree.Object) {
		way = `append {} first, and then write "-1":` + value.Preview() + " beside that"
	}
	return fmt.Errorf("would store the command %s as data; %s (to store such a key, use $value.set)", Vocabulary.CommandIn(value.JSON()), way)
}
