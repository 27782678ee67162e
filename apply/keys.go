package apply

import (
	"slices"
	"strings"
)

// keyMeaning is what can be told from a key alone.
type keyMeaning struct {
	role    role
	command uint8
	descend bool // an object under the key is an update, not a literal
	// A key such as $AAPL is plain or an unknown command, by what is under it.
	plainIfItHoldsCommand bool
}

func classify(key string) keyMeaning {
	if row, ok := rowByName[key]; ok {
		if commands[row].IsCondition() {
			return keyMeaning{role: roleCondition, command: row, descend: commands[row].nested}
		}
		return keyMeaning{role: roleCommand, command: row, descend: commands[row].nested}
	}
	switch {
	case strings.HasPrefix(key, "$$"):
		return keyMeaning{role: roleDoubled, descend: true}
	case len(key) < 2 || key[0] != '$' || key[1]|0x20 < 'a' || key[1]|0x20 > 'z' || slices.Contains(schemaKeys, key):
		return keyMeaning{role: rolePlain, descend: true}
	}
	switch family := familyOf(key); {
	case family == "if" || mongoComparisons(key) != "":
		return keyMeaning{role: roleUnknownCondition}
	case family != "" || mongoOperators(key) != "":
		return keyMeaning{role: roleUnknownCommand}
	}
	return keyMeaning{role: roleUnknownCommand, descend: true, plainIfItHoldsCommand: true}
}

var schemaKeys = []string{"$schema", "$ref", "$id", "$defs", "$comment"}

// EscapeKey returns how an update names the plain key key.
func EscapeKey(key string) string {
	if strings.HasPrefix(key, "$") {
		return "$" + key
	}
	return key
}

// familyOf returns the family of a key like $family.verb, in any letter case.
func familyOf(key string) string {
	if name, _, ok := strings.Cut(key[1:], "."); ok {
		for i := range commands {
			// Equal lengths keep letters such as ſ from folding to ASCII.
			if family := commands[i].Family(); len(name) == len(family) && strings.EqualFold(name, family) {
				return family
			}
		}
	}
	return ""
}

// lostCommand returns a command that key is, less its $ or its whole family.
func lostCommand(key string) string {
	if strings.IndexByte(key, '.') < 0 {
		return ""
	}
	for i := range commands {
		if name := commands[i].Name; name[1:] == key || key[0] == '.' && strings.HasSuffix(name, key) {
			return name
		}
	}
	return ""
}

// mongoOperators returns our names for a MongoDB update operator.
func mongoOperators(key string) string {
	return lookUp(key, "$inc", "$int.add or $float.add", "$mul", "$int.mul or $float.mul", "$min", "$num.min",
		"$max", "$num.max", "$set", "$value.set", "$unset", "$value.delete", "$setOnInsert", "$value.default",
		"$rename", "$dict.rename", "$currentDate", "$time.now", "$push", "$list.append", "$addToSet", "$set.add",
		"$pop", "$list.pop", "$pull", "$set.discard", "$pullAll", "$set.difference",
		"$bit", "$bool.toggle on a flag, or $value.set")
}

// mongoComparisons returns our names for a MongoDB comparison.
func mongoComparisons(key string) string {
	return lookUp(key, "$eq", "$if.eq", "$ne", "$if.ne", "$lt", "$if.lt", "$lte", "$if.le", "$gt", "$if.gt",
		"$gte", "$if.ge", "$in", "$if.has on a list, or $if.eq", "$nin", "$if.lacks on a list, or $if.ne",
		"$exists", "$if.exists")
}

func lookUp(key string, pairs ...string) string {
	for i := 0; i < len(pairs); i += 2 {
		if pairs[i] == key {
			return pairs[i+1]
		}
	}
	return ""
}
