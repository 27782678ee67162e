package engine

import (
	"github.com/stateup/stateup/apply/internal/number"
	"github.com/stateup/stateup/apply/internal/tree"
)

// table is the one list of the language's commands. Parsing, dispatch, the verbs,
// their help, completion, suggestions and the reference page all come from it.
func table() []Command {
	return []Command{
		{
			Name: "$int.add", Effect: "Add an integer; a float stays a float",
			Example: "clicks 1",
			operand: anInteger, targets: tree.Number, ifMissing: startFrom("0"), run: calculate(number.Add),
		},
		{
			Name: "$int.sub", Effect: "Subtract an integer; a float stays a float",
			Example: "stock 2",
			operand: anInteger, targets: tree.Number, ifMissing: startFrom("0"), run: calculate(number.Subtract),
		},
		{
			Name: "$int.mul", Effect: "Multiply by an integer; a float stays a float",
			Example: "backoff 2",
			operand: anInteger, targets: tree.Number, ifMissing: startFrom("0"), run: calculate(number.Multiply),
		},
		{
			Name: "$float.add", Effect: "Add a number, giving a float",
			Example: "score 0.5",
			operand: aNumber, targets: tree.Number, ifMissing: startFrom("0"), run: calculateFloat(number.Add),
		},
		{
			Name: "$float.sub", Effect: "Subtract a number, giving a float",
			Example: "score 0.5",
			operand: aNumber, targets: tree.Number, ifMissing: startFrom("0"), run: calculateFloat(number.Subtract),
		},
		{
			Name: "$float.mul", Effect: "Multiply by a number, giving a float",
			Example: "score 0.9",
			operand: aNumber, targets: tree.Number, ifMissing: startFrom("0"), run: calculateFloat(number.Multiply),
		},
		{
			Name: "$num.min", Effect: "Take the argument if it is lower",
			Example: "best_time 41.5",
			operand: anOrderedNumber, targets: tree.Number, ifMissing: setArgument, run: takeIf(-1),
		},
		{
			Name: "$num.max", Effect: "Take the argument if it is higher",
			Example: "high_score 900",
			operand: anOrderedNumber, targets: tree.Number, ifMissing: setArgument, run: takeIf(+1),
		},

		{
			Name: "$list.append", Effect: "Add one element at the end",
			Example: "history 42",
			operand: anyValue, stores: true, targets: tree.List, ifMissing: startFrom("[]"), run: listAppend,
		},
		{
			Name: "$list.extend", Effect: "Add each element at the end",
			Example: "history '[42, 43]'",
			operand: aList, stores: true, targets: tree.List, ifMissing: startFrom("[]"), run: listExtend,
		},
		{
			Name: "$list.insert", Effect: "Insert before an index, as Python does",
			Example: "history '[0, 41]'",
			operand: anIndexAndValue, stores: true, targets: tree.List, ifMissing: startFrom("[]"), run: listInsert,
		},
		{
			Name: "$list.remove", Effect: "Remove the first equal element; fail if there is none",
			Example: "history 7",
			operand: anyValue, targets: tree.List, ifMissing: fail, run: listRemove,
		},
		{
			Name: "$list.pop", Effect: "Remove the element at an index, or the last",
			Example: "history 0", Optional: true,
			operand: anIndexOrNull, targets: tree.List, ifMissing: runAnyway("fails"), run: listPop,
		},
		{
			Name: "$list.trim", Effect: "Keep the first N elements, or the last -N",
			Example: "history -100",
			operand: anInteger, targets: tree.List, ifMissing: doNothing, run: listTrim,
		},
		{
			Name: "$list.sort", Effect: "Sort numbers or strings, or records by a key; stable",
			Example: `posts '{"by": "id", "reverse": true}'`, Optional: true,
			operand: aSortOrder, targets: tree.List, ifMissing: doNothing, run: listSort,
		},
		{
			Name: "$list.upsert", Effect: "Merge each record into the first element with the same key, or append it",
			Example: `posts '{"by": "id", "records": [{"id": 1, "title": "Hello"}]}'`,
			operand: someRecords, stores: true, targets: tree.List, ifMissing: startFrom("[]"), run: listUpsert,
		},
		{
			Name: "$list.each", Effect: "Apply an update to each element that meets its conditions",
			Example: `history '{"$if.lt": 5, "$value.delete": true}'`,
			operand: anUpdate, nested: true, targets: tree.List, ifMissing: doNothing, run: each,
		},

		{
			Name: "$set.add", Effect: "Append unless an equal element is there",
			Example: "tags -s go",
			operand: anyValue, stores: true, targets: tree.List, ifMissing: startFrom("[]"), run: setAdd,
		},
		{
			Name: "$set.union", Effect: "Add each element that is not there",
			Example: `tags '["go", "json"]'`,
			operand: aList, stores: true, targets: tree.List, ifMissing: startFrom("[]"), run: forEachElement(setAdd),
		},
		{
			Name: "$set.remove", Effect: "Remove every equal element; fail if there is none",
			Example: "tags -s cli",
			operand: anyValue, targets: tree.List, ifMissing: fail, run: setRemove,
		},
		{
			Name: "$set.discard", Effect: "Remove every equal element, if there is any",
			Example: "tags -s cli",
			operand: anyValue, targets: tree.List, ifMissing: doNothing, run: setDiscard,
		},
		{
			Name: "$set.difference", Effect: "Discard each element",
			Example: `tags '["cli", "json"]'`,
			operand: aList, targets: tree.List, ifMissing: doNothing, run: forEachElement(setDiscard),
		},

		{
			Name: "$dict.each", Effect: "Apply an update to each member that meets its conditions",
			Example: `interest '{"$float.mul": 0.9}'`,
			operand: anUpdate, nested: true, targets: tree.Object, ifMissing: doNothing, run: each,
		},
		{
			Name: "$dict.top", Effect: "Keep the N highest members, in their order; ties go to the lower key",
			Example: "interest 50",
			operand: aCount, targets: tree.Object, ifMissing: doNothing, run: dictTop,
		},
		{
			Name: "$dict.rename", Effect: "Rename a member in place; fail if the new key is taken",
			Example: `interest '["golang", "go"]'`,
			operand: twoKeys, targets: tree.Object, ifMissing: fail, run: dictRename,
		},

		{
			Name: "$value.set", Effect: "Replace the value, with no merging",
			Example: "status -s idle",
			operand: anyValue, targets: tree.Any, ifMissing: setArgument, run: valueSet,
		},
		{
			Name: "$value.default", Effect: "Set the value only if it is missing; runs first",
			Example: "retries 3",
			operand: anyValue, phase: runsFirst, stores: true, targets: tree.Any, ifMissing: setArgument, run: valueKeep,
		},
		{
			Name: "$value.delete", Effect: "Remove the member; may stand only beside conditions",
			Example: "status", Optional: true,
			operand: nullOrTrue, alone: true, targets: tree.Any, ifMissing: doNothing, run: valueDelete,
		},
		{
			Name: "$str.append", Effect: "Append text",
			Example: "log -s ' done'",
			operand: aString, targets: tree.String, ifMissing: startFrom(`""`), run: strAppend,
		},
		{
			Name: "$bool.toggle", Effect: "Turn true to false, and false to true",
			Example: "muted", Optional: true,
			operand: nullOrTrue, targets: tree.Bool, ifMissing: startFrom("false"), run: boolToggle,
		},
		{
			Name: "$time.now", Effect: "Set the commit's time, in RFC 3339 or whole Unix seconds",
			Example: "seen_at -s unix", Optional: true,
			operand: aTimeFormat, targets: tree.Any, ifMissing: runAnyway("set"), run: timeNow,
		},
		{
			Name: "$log.label", Effect: "Say who sent the document, for warnings and history; only at its top",
			operand: aString, isLabel: true, targets: tree.Any, ifMissing: runAnyway("nothing"), run: logLabel,
		},

		{
			Name: "$ttl.set", Effect: "Give the member a deadline, or clear it with null; runs last",
			Example: "status -s 90s",
			operand: aDeadlineOrNull, phase: runsLast, targets: tree.Any, ifMissing: fail, run: ttlSet,
		},
		{
			Name: "$ttl.default", Effect: "Give the member a deadline only if it has none; runs last",
			Example: "status 60",
			operand: aDeadline, phase: runsLast, targets: tree.Any, ifMissing: fail, run: ttlDefault,
		},

		{
			Name: "$if.eq", Effect: "True if the value equals the argument",
			Example: "status -s idle",
			operand: anyValue, ifMissing: isFalse, test: equals,
		},
		{
			Name: "$if.ne", Effect: "True if the value differs from the argument",
			Example: "status -s busy",
			operand: anyValue, ifMissing: isTrue, test: not(equals),
		},
		{
			Name: "$if.lt", Effect: "True if the value is below the argument",
			Example: "clicks 100",
			operand: anOrderedValue, ifMissing: isFalse, test: compares(-1, -1),
		},
		{
			Name: "$if.le", Effect: "True if the value is at most the argument",
			Example: "clicks 100",
			operand: anOrderedValue, ifMissing: isFalse, test: compares(-1, 0),
		},
		{
			Name: "$if.gt", Effect: "True if the value is above the argument",
			Example: "clicks 0",
			operand: anOrderedValue, ifMissing: isFalse, test: compares(1, 1),
		},
		{
			Name: "$if.ge", Effect: "True if the value is at least the argument",
			Example: "clicks 1",
			operand: anOrderedValue, ifMissing: isFalse, test: compares(0, 1),
		},
		{
			Name: "$if.exists", Effect: "True if the value is there (true) or is not (false)",
			Example: "status true",
			operand: aBoolean, ifMissing: runAnyway("true for false"), test: exists,
		},
		{
			Name: "$if.has", Effect: "True of a list with that element, or an object with that key",
			Example: "tags -s cli",
			operand: anyValue, ifMissing: isFalse, test: has,
		},
		{
			Name: "$if.lacks", Effect: "True of a list without that element, or an object without that key",
			Example: "tags -s rust",
			operand: anyValue, ifMissing: isTrue, test: not(has),
		},
		{
			Name: "$if.any", Effect: "True of a list with an element that meets the conditions",
			Example: `posts '{"id": {"$if.eq": 1}}'`,
			operand: someConditions, nested: true, ifMissing: isFalse, test: anyMeets,
		},
		{
			Name: "$if.none", Effect: "True of a list with no element that meets the conditions",
			Example: `posts '{"id": {"$if.eq": 9}}'`,
			operand: someConditions, nested: true, ifMissing: isTrue, test: not(anyMeets),
		},
	}
}
