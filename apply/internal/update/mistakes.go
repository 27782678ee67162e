package update

import (
	"fmt"
	"slices"
	"strings"

	"github.com/stateup/stateup/apply/internal/syntax"
)

// mangler is a program that takes the start of a command for a variable.
type mangler uint8

const (
	byNothing mangler = iota
	byShell           // $int.add becomes .add, or is typed as int.add
	byMake            // $int.add becomes nt.add
)

// lostCommand returns a command that key is what is left of, and what did that.
func (v *Vocabulary) lostCommand(key string) (name string, by mangler) {
	const longerThanAny = 16
	if len(key) > longerThanAny || strings.IndexByte(key, '.') < 0 {
		return "", byNothing
	}
	for _, word := range v.words {
		switch {
		case !strings.HasSuffix(word.Name, key):
		case len(key) == len(word.Name)-len("$i"):
			return word.Name, byMake
		case len(key) == len(word.Name)-len("$") || key[0] == '.':
			return word.Name, byShell
		}
	}
	return "", byNothing
}

// LooksMangled reports whether plain data with this key may be refused as a mistake.
func (v *Vocabulary) LooksMangled(key string) bool {
	_, by := v.lostCommand(key)
	return by != byNothing
}

// checkQuoting refuses plain data that is what a shell or make left of commands.
// A name such as .add may be data, so it counts only among its like.
func (v *Vocabulary) checkQuoting(object Member) *syntax.Problem {
	const (
		shellAdvice = "a shell expands $ inside double quotes, so put the update in single quotes"
		makeAdvice  = "make expands $ even inside quotes, so write $$ in a Makefile"
	)
	var suspect *syntax.Problem
	allSuspect := true
	for child := range object.Children() {
		name, by := v.lostCommand(child.Key())
		switch {
		case by == byNothing || child.Role() != Plain:
			allSuspect = false
		case by == byMake:
			return lostItsStart(child, name, makeAdvice)
		case suspect == nil:
			suspect = lostItsStart(child, name, shellAdvice)
		}
	}
	if allSuspect {
		return suspect
	}
	return nil
}

func lostItsStart(m Member, name, why string) *syntax.Problem {
	const cause = "%s looks like a command, such as %s, that lost its start; %s (to store this key as data, use $value.set)"
	return &syntax.Problem{Offset: int(m.fields().start), Cause: fmt.Sprintf(cause, m.quotedKey(), name, why)}
}

// checkNotAnOperation refuses an update that is an operation of a JSON Patch.
func checkNotAnOperation(document Member) *syntax.Problem {
	if document.Has(HoldsCommand) || !looksLikeOperation(document) {
		return nil
	}
	const cause = "this looks like a JSON Patch; to apply one, add --type json-patch " +
		"(to merge op and path as data, give the object without a list around it)"
	return &syntax.Problem{Cause: cause}
}

func looksLikeOperation(document Member) bool {
	name, err := textField(document, "op")
	if err != nil || !slices.Contains(operationNames, name) {
		return false
	}
	pointer, err := textField(document, "path")
	return err == nil && (pointer == "" || pointer[0] == '/')
}

type mongoOperator struct {
	name, ours   string
	isComparison bool
}

var mongoOperators = []mongoOperator{
	{name: "$inc", ours: "$int.add or $float.add"},
	{name: "$mul", ours: "$int.mul or $float.mul"},
	{name: "$min", ours: "$num.min"},
	{name: "$max", ours: "$num.max"},
	{name: "$set", ours: "$value.set"},
	{name: "$unset", ours: "$value.delete"},
	{name: "$setOnInsert", ours: "$value.default"},
	{name: "$rename", ours: "$dict.rename"},
	{name: "$currentDate", ours: "$time.now"},
	{name: "$push", ours: "$list.append"},
	{name: "$addToSet", ours: "$set.add"},
	{name: "$pop", ours: "$list.pop, which takes an index (MongoDB's 1 is our -1, and its -1 our 0)"},
	{name: "$pull", ours: "$set.discard"},
	{name: "$pullAll", ours: "$set.difference"},
	{name: "$bit", ours: "$bool.toggle on a flag, or $value.set"},
	{name: "$eq", ours: "$if.eq", isComparison: true},
	{name: "$ne", ours: "$if.ne", isComparison: true},
	{name: "$lt", ours: "$if.lt", isComparison: true},
	{name: "$lte", ours: "$if.le", isComparison: true},
	{name: "$gt", ours: "$if.gt", isComparison: true},
	{name: "$gte", ours: "$if.ge", isComparison: true},
	{name: "$in", ours: "$if.has on a list, or $if.eq", isComparison: true},
	{name: "$nin", ours: "$if.lacks on a list, or $if.ne", isComparison: true},
	{name: "$exists", ours: "$if.exists", isComparison: true},
}

func findMongoOperator(key string) (mongoOperator, bool) {
	for _, operator := range mongoOperators {
		if operator.name == key {
			return operator, true
		}
	}
	return mongoOperator{}, false
}

// ExplainUnknown says what to type in place of an unknown command or condition.
// The error continues a sentence that starts with key.
func (v *Vocabulary) ExplainUnknown(key string) error {
	if mongo, ok := findMongoOperator(key); ok {
		return fmt.Errorf("is MongoDB's name; use %s, under the key that it acts on", mongo.ours)
	}
	asKey := "for a plain key, write " + syntax.Clip(EscapeKey(key))
	nearest, distance := v.nearestCommand(key)
	switch {
	case v.familyOf(key) != "":
		return fmt.Errorf("is not a command; did you mean %s?", nearest)
	case distance <= 2:
		return fmt.Errorf("is not a command; did you mean %s? Or, %s", nearest, asKey)
	}
	return fmt.Errorf("is not a command; %s", asKey)
}

// nearestCommand returns the command fewest edits away, in key's family if it has one.
func (v *Vocabulary) nearestCommand(key string) (nearest string, distance int) {
	family := v.familyOf(key)
	typed := strings.ToLower(syntax.Clip(key))
	for _, word := range v.words {
		if family != "" && Family(word.Name) != family {
			continue
		}
		if d := editDistance(typed, word.Name); nearest == "" || d < distance {
			nearest, distance = word.Name, d
		}
	}
	return nearest, distance
}

func editDistance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0] = i + 1
		for j := range len(b) {
			substituted := diagonal
			if a[i] != b[j] {
				substituted++
			}
			diagonal = row[j+1]
			row[j+1] = min(substituted, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
