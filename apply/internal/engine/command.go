package engine

import (
	"slices"
	"time"

	"github.com/stateup/stateup/apply/internal/tree"
	"github.com/stateup/stateup/apply/internal/update"
)

var (
	commands = table()
	// Vocabulary is what the parser is told of the table.
	Vocabulary = vocabularyOf(commands)
)

func vocabularyOf(commands []Command) *update.Vocabulary {
	words := make([]update.Word, len(commands))
	for i := range commands {
		c := &commands[i]
		words[i] = update.Word{
			Name: c.Name, IsCondition: c.IsCondition(), IsNested: c.nested,
			IsReordered: c.phase != runsInOrder, Stores: c.stores, IsLabel: c.isLabel,
		}
	}
	return update.NewVocabulary(words)
}

// Commands returns every command and condition, by family.
func Commands() []Command { return slices.Clone(commands) }

// Command describes a command or a condition.
type Command struct {
	Name    string // with its $
	Effect  string
	Example string // the PATH and ARG of a use from a shell
	// Optional marks a command whose verb may leave out a null argument.
	Optional bool

	operand   operand
	targets   tree.Kind // what a command can act on
	ifMissing missingRule
	phase     phase
	nested    bool // the argument is an update, and not a literal
	stores    bool // the argument becomes data, so a command inside it is a mistake
	alone     bool // only conditions may stand beside it
	isLabel   bool
	run       action
	test      test
}

// An action changes target, or fails and changes nothing. Its error continues a
// sentence that starts with the command's name. It is called with an argument and
// a target of the kinds that its row names, and keeps neither.
type action func(ctx commandContext, target *tree.Node, arg argument) error

// A test decides a condition. An error means that it cannot be decided.
type test func(ctx commandContext, target *tree.Node, arg argument) (bool, error)

// argument is a command's value, and the member of the document that it is.
type argument struct {
	tree.Value
	member update.Member
}

// commandContext is all that a command may use besides its target and argument.
type commandContext interface {
	// cursor is at the target. Members are created, replaced and removed through it.
	cursor() *cursor
	// now is the commit's time.
	now() time.Time
	// popped reports an element that was taken out of a list for the caller.
	popped(element tree.Value)
	// setDeadline sets or clears the target's deadline; one that has passed deletes it.
	setDeadline(at time.Time, arg argument)
	// applyToEach applies an update to each member of the target that meets its conditions.
	applyToEach(update update.Member)
	// anyMeets reports whether an element of list meets the conditions.
	anyMeets(list *tree.Node, conditions update.Member) (bool, error)
	// mergeInto merges a value, as plain data, into an element of the target.
	mergeInto(element *tree.Node, data tree.Value, arg argument)
}

// missingRule is what happens when the target is missing.
type missingRule struct {
	does        missingAction
	description string
	start       string // for startsFrom, the JSON of the value
}

type missingAction uint8

const (
	doesNothing missingAction = iota
	fails
	setsArgument
	startsFrom
	runsWithNil
	answersFalse
	answersTrue
)

var (
	doNothing   = missingRule{does: doesNothing, description: "nothing"}
	fail        = missingRule{does: fails, description: "fails"}
	setArgument = missingRule{does: setsArgument, description: "set"}
	isFalse     = missingRule{does: answersFalse, description: "false"}
	isTrue      = missingRule{does: answersTrue, description: "true"}
)

// startFrom runs the command on a new value, which joins the state if it succeeds.
func startFrom(value string) missingRule {
	return missingRule{does: startsFrom, description: "starts from " + value, start: value}
}

// runAnyway runs the command with a nil target. description says what it then does.
func runAnyway(description string) missingRule {
	return missingRule{does: runsWithNil, description: description}
}

// phase is when a command runs among the members of its object.
type phase uint8

const (
	runsInOrder phase = iota
	runsFirst
	runsLast
)

// Family returns the part of the name before the dot, such as "int".
func (c *Command) Family() string { return update.Family(c.Name) }

// IsCondition reports whether c tests the state and does not change it.
func (c *Command) IsCondition() bool { return c.test != nil }

// HasVerb reports whether c makes sense by itself, on a path.
func (c *Command) HasVerb() bool { return !c.isLabel }

// Argument describes the argument.
func (c *Command) Argument() string { return c.operand.description }

// IfMissing describes what happens when the target is missing.
func (c *Command) IfMissing() string { return c.ifMissing.description }

// actsInPlace reports whether c changes what is in a list or object, and does not replace it.
func (c *Command) actsInPlace() bool { return c.targets == tree.List || c.targets == tree.Object }
