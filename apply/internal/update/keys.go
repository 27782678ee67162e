package update

import (
	"slices"
	"strings"

	"github.com/stateup/stateup/apply/internal/syntax"
)

// Word is what the parser must know of a command or a condition.
type Word struct {
	Name        string // with its $
	IsCondition bool
	IsNested    bool // its argument is an update, and not a literal
	IsReordered bool // it runs first or last among its neighbours
	Stores      bool // its argument becomes data, so a command in that is a mistake
	IsLabel     bool
}

// Vocabulary is the commands and conditions of the language.
type Vocabulary struct {
	words  []Word
	byName map[string]uint8
}

// NewVocabulary returns a vocabulary of up to 256 words.
func NewVocabulary(words []Word) *Vocabulary {
	v := &Vocabulary{words: words, byName: make(map[string]uint8, len(words))}
	for i, word := range words {
		v.byName[word.Name] = uint8(i)
	}
	return v
}

// meaning is what can be told from a key alone.
type meaning struct {
	role    Role
	word    uint8
	descend bool // an object under the key is an update, and not a literal
	// A key such as $AAPL is plain or an unknown command, by what is under it.
	plainIfItHoldsCommand bool
}

func (v *Vocabulary) classify(key string) meaning {
	if i, ok := v.byName[key]; ok {
		role := Command
		if v.words[i].IsCondition {
			role = Condition
		}
		return meaning{role: role, word: i, descend: v.words[i].IsNested}
	}
	switch {
	case strings.HasPrefix(key, "$$"):
		return meaning{role: Doubled, descend: true}
	case len(key) < 2 || key[0] != '$' || !syntax.IsLetter(key[1]) || slices.Contains(dataKeys, key):
		return meaning{role: Plain, descend: true}
	}
	mongo, isMongo := findMongoOperator(key)
	switch family := v.familyOf(key); {
	case family == "if" || isMongo && mongo.isComparison:
		return meaning{role: UnknownCondition}
	case family != "" || isMongo:
		return meaning{role: UnknownCommand}
	}
	return meaning{role: UnknownCommand, descend: true, plainIfItHoldsCommand: true}
}

// dataKeys start with $ in other formats' data.
var dataKeys = []string{
	// JSON Schema
	"$schema", "$ref", "$id", "$defs", "$comment", "$anchor", "$dynamicRef", "$dynamicAnchor",
	"$recursiveRef", "$recursiveAnchor", "$vocabulary",
	// .NET's serialisers
	"$type", "$values",
	// MongoDB's Extended JSON
	"$oid", "$date", "$numberInt", "$numberLong", "$numberDouble", "$numberDecimal", "$binary", "$uuid",
	"$timestamp", "$regularExpression", "$symbol", "$code", "$scope", "$dbPointer", "$db", "$minKey", "$maxKey", "$undefined",
}

// EscapeKey returns how an update names the plain key key.
func EscapeKey(key string) string {
	if strings.HasPrefix(key, "$") {
		return "$" + key
	}
	return key
}

// Family returns the part of a command's name between its $ and its dot.
func Family(name string) string { return name[1:strings.IndexByte(name, '.')] }

// familyOf returns the family of a key like $family.verb, in any letter case.
func (v *Vocabulary) familyOf(key string) string {
	name, _, ok := strings.Cut(key[1:], ".")
	if !ok {
		return ""
	}
	for _, word := range v.words {
		// Equal lengths keep letters such as ſ from folding to ASCII.
		if family := Family(word.Name); len(name) == len(family) && strings.EqualFold(name, family) {
			return family
		}
	}
	return ""
}

// CommandIn returns the first key in checked text that is a command or a condition, or "".
func (v *Vocabulary) CommandIn(text string) string {
	if !strings.Contains(text, `"$`) {
		return ""
	}
	for at, token := range syntax.Tokens(text) {
		if !strings.HasPrefix(token, `"$`) || !syntax.IsKey(text, at+len(token)) {
			continue
		}
		if i, ok := v.byName[syntax.Unquote(token)]; ok {
			return v.words[i].Name
		}
	}
	return ""
}
