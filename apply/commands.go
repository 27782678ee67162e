package apply

import (
	"slices"
	"strings"

	"github.com/stateup/stateup/apply/internal/number"
	tree "github.com/stateup/stateup/apply/internal/oldtree"
)

// commands is the one table of the language. Dispatch, the one-command verbs,
// their help, completion, suggestions and the reference page all come from it.
var commands []Command

var rowByName map[string]uint8

// The table is filled here because $list.each leads back to it.
func init() {
	const num, str, list, object, anything = tree.Number, tree.String, tree.List, tree.Object, tree.Any
	const zero, emptyList = missingRule("0"), missingRule("[]")
	commands = []Command{
		{Name: "$int.add", Effect: "Add an integer; a float stays a float", Example: "clicks 1", operand: anInteger, targets: num, ifMissing: zero, run: calculate(number.Add)},
		{Name: "$int.sub", Effect: "Subtract an integer; a float stays a float", Example: "stock 2", operand: anInteger, targets: num, ifMissing: zero, run: calculate(number.Subtract)},
		{Name: "$int.mul", Effect: "Multiply by an integer; a float stays a float", Example: "backoff 2", operand: anInteger, targets: num, ifMissing: zero, run: calculate(number.Multiply)},
		{Name: "$float.add", Effect: "Add a number, giving a float", Example: "score 0.5", operand: aNumber, targets: num, ifMissing: zero, run: calculateFloat(number.Add)},
		{Name: "$float.sub", Effect: "Subtract a number, giving a float", Example: "score 0.5", operand: aNumber, targets: num, ifMissing: zero, run: calculateFloat(number.Subtract)},
		{Name: "$float.mul", Effect: "Multiply by a number, giving a float", Example: "score 0.9", operand: aNumber, targets: num, ifMissing: zero, run: calculateFloat(number.Multiply)},
		{Name: "$num.min", Effect: "Take the argument if it is lower", Example: "best_time 41.5", operand: anOrderedNumber, targets: num, ifMissing: setArgument, run: takeIf(-1)},
		{Name: "$num.max", Effect: "Take the argument if it is higher", Example: "high_score 900", operand: anOrderedNumber, targets: num, ifMissing: setArgument, run: takeIf(+1)},

		{Name: "$list.append", Effect: "Add one element at the end", Example: "history 42", operand: anyValue, targets: list, ifMissing: emptyList, run: listAppend},
		{Name: "$list.extend", Effect: "Add each element at the end", Example: "history '[42, 43]'", operand: aList, targets: list, ifMissing: emptyList, run: forEachElement(listAppend)},
		{Name: "$list.insert", Effect: "Insert before an index, as Python does", Example: "history '[0, 41]'", operand: anIndexAndValue, targets: list, ifMissing: emptyList, run: listInsert},
		{Name: "$list.remove", Effect: "Remove the first equal element; fail if there is none", Example: "history 7", operand: anyValue, targets: list, ifMissing: fail, run: listRemove},
		{Name: "$list.pop", Effect: "Remove the element at an index, or the last", Example: "history 0", Optional: true, operand: anIndexOrNull, targets: list, ifMissing: runAnyway, missingNote: "fails", run: listPop},
		{Name: "$list.trim", Effect: "Keep the first N elements, or the last -N", Example: "history -100", operand: anInteger, targets: list, ifMissing: doNothing, run: listTrim},
		{Name: "$list.sort", Effect: "Sort numbers or strings, or records by a key; stable", Example: `posts '{"by": "id", "reverse": true}'`, Optional: true, operand: aSortOrder, targets: list, ifMissing: doNothing, run: listSort},
		{Name: "$list.each", Effect: "Apply an update to each element that meets its conditions", Example: `history '{"$if.lt": 5, "$value.delete": true}'`, operand: anUpdate, nested: true, targets: list, ifMissing: doNothing, run: each},

		{Name: "$set.add", Effect: "Append unless an equal element is there", Example: "tags -s go", operand: anyValue, targets: list, ifMissing: emptyList, run: setAdd},
		{Name: "$set.union", Effect: "Add each element that is not there", Example: `tags '["go", "json"]'`, operand: aList, targets: list, ifMissing: emptyList, run: forEachElement(setAdd)},
		{Name: "$set.remove", Effect: "Remove every equal element; fail if there is none", Example: "tags -s cli", operand: anyValue, targets: list, ifMissing: fail, run: setRemove},
		{Name: "$set.discard", Effect: "Remove every equal element, if there is any", Example: "tags -s cli", operand: anyValue, targets: list, ifMissing: doNothing, run: setDiscard},
		{Name: "$set.difference", Effect: "Discard each element", Example: `tags '["cli", "json"]'`, operand: aList, targets: list, ifMissing: doNothing, run: forEachElement(setDiscard)},

		{Name: "$dict.each", Effect: "Apply an update to each member that meets its conditions", Example: `interest '{"$float.mul": 0.9}'`, operand: anUpdate, nested: true, targets: object, ifMissing: doNothing, run: each},
		{Name: "$dict.top", Effect: "Keep the N highest members, in their order; ties go to the lower key", Example: "interest 50", operand: aCount, targets: object, ifMissing: doNothing, run: dictTop},
		{Name: "$dict.rename", Effect: "Rename a member in place; fail if the new key is taken", Example: `interest '["golang", "go"]'`, operand: twoKeys, targets: object, ifMissing: fail, run: dictRename},

		{Name: "$value.set", Effect: "Replace the value, with no merging", Example: "status -s idle", operand: anyValue, targets: anything, ifMissing: setArgument, run: valueSet},
		{Name: "$value.default", Effect: "Set the value only if it is missing; runs first", Example: "retries 3", operand: anyValue, phase: first, targets: anything, ifMissing: setArgument, run: valueKeep},
		{Name: "$value.delete", Effect: "Remove the member; may stand only beside conditions", Example: "status", Optional: true, operand: nullOrTrue, alone: true, targets: anything, ifMissing: doNothing, run: valueDelete},
		{Name: "$str.append", Effect: "Append text", Example: "log -s ' done'", operand: aString, targets: str, ifMissing: `""`, run: strAppend},
		{Name: "$bool.toggle", Effect: "Turn true to false, and false to true", Example: "muted", Optional: true, operand: nullOrTrue, targets: tree.Bool, ifMissing: "false", run: boolToggle},
		{Name: "$time.now", Effect: "Set the commit's time, in RFC 3339 or whole Unix seconds", Example: "seen_at -s unix", Optional: true, operand: aTimeFormat, targets: anything, ifMissing: "null", missingNote: "set", run: timeNow},

		{Name: "$ttl.set", Effect: "Give the member a deadline, or clear it with null; runs last", Example: "status -s 90s", operand: aDeadlineOrNull, phase: last, targets: anything, ifMissing: fail, run: ttlSet},
		{Name: "$ttl.default", Effect: "Give the member a deadline only if it has none; runs last", Example: "status 60", operand: aDeadline, phase: last, targets: anything, ifMissing: fail, run: ttlDefault},

		{Name: "$if.eq", Effect: "True if the value equals the argument", Example: "status -s idle", operand: anyValue, ifMissing: "false", test: equals},
		{Name: "$if.ne", Effect: "True if the value differs from the argument", Example: "status -s busy", operand: anyValue, ifMissing: "true", test: not(equals)},
		{Name: "$if.lt", Effect: "True if the value is below the argument", Example: "clicks 100", operand: anOrderedValue, ifMissing: "false", test: compares(-1, -1)},
		{Name: "$if.le", Effect: "True if the value is at most the argument", Example: "clicks 100", operand: anOrderedValue, ifMissing: "false", test: compares(-1, 0)},
		{Name: "$if.gt", Effect: "True if the value is above the argument", Example: "clicks 0", operand: anOrderedValue, ifMissing: "false", test: compares(1, 1)},
		{Name: "$if.ge", Effect: "True if the value is at least the argument", Example: "clicks 1", operand: anOrderedValue, ifMissing: "false", test: compares(0, 1)},
		{Name: "$if.exists", Effect: "True if the value is there (true) or is not (false)", Example: "status true", operand: aBoolean, ifMissing: runAnyway, missingNote: "true for false", test: exists},
		{Name: "$if.has", Effect: "True of a list with that element, or an object with that key", Example: "tags -s cli", operand: anyValue, ifMissing: "false", test: has},
		{Name: "$if.lacks", Effect: "True of a list without that element, or an object without that key", Example: "tags -s rust", operand: anyValue, ifMissing: "true", test: not(has)},
		{Name: "$if.any", Effect: "True of a list with an element that meets the conditions", Example: `posts '{"id": {"$if.eq": 1}}'`, operand: conditions, nested: true, ifMissing: "false", test: anyMeets},
		{Name: "$if.none", Effect: "True of a list with no element that meets the conditions", Example: `posts '{"id": {"$if.eq": 9}}'`, operand: conditions, nested: true, ifMissing: "true", test: not(anyMeets)},
	}
	rowByName = make(map[string]uint8, len(commands))
	for i := range commands {
		rowByName[commands[i].Name] = uint8(i)
	}
}

// Commands returns every command and condition, by family.
func Commands() []Command { return slices.Clone(commands) }

// Command describes a command or a condition.
type Command struct {
	Name    string // with its $
	Effect  string
	Example string // the PATH and ARG of a use from a shell
	// Optional marks a command whose one-command verb may leave out a null argument.
	Optional bool

	operand     operand
	targets     tree.Kind // what a command can act on
	ifMissing   missingRule
	missingNote string // for people, where ifMissing does not tell
	phase       phase
	nested      bool // the argument is an update, not a literal
	alone       bool // only conditions may stand beside it
	run         action
	test        test
}

// An action changes target, or fails and changes nothing. Its error continues
// a sentence that starts with the command's name.
type action func(e *engine, target, argument *tree.Node) error

// A test decides a condition.
type test func(e *engine, target, argument *tree.Node) verdict

// missingRule is what happens when the target is missing. Besides the
// constants, it may be JSON: the value that a command starts from, or the
// answer of a condition.
type missingRule string

const (
	doNothing   missingRule = "nothing"
	fail        missingRule = "fails"
	setArgument missingRule = "set"
	runAnyway   missingRule = "run"
)

// phase is when a command runs among the members of its object.
type phase uint8

const (
	inOrder phase = iota
	first
	last
)

// Family returns the part of the name before the dot, such as "int".
func (c *Command) Family() string { return c.Name[1:strings.IndexByte(c.Name, '.')] }

// IsCondition reports whether c tests the state and does not change it.
func (c *Command) IsCondition() bool { return c.test != nil }

// Argument describes the argument.
func (c *Command) Argument() string { return c.operand.description }

// IfMissing describes what happens when the target is missing.
func (c *Command) IfMissing() string {
	switch rule := c.ifMissing; {
	case c.missingNote != "":
		return c.missingNote
	case c.IsCondition() || rule == doNothing || rule == fail || rule == setArgument:
		return string(rule)
	}
	return "starts from " + string(c.ifMissing)
}
