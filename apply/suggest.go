package apply

import (
	"fmt"
	"strings"

	"github.com/stateup/stateup/apply/internal/syntax"
)

// explainUnknown says what to type in place of an unknown command or condition.
func explainUnknown(key string) error {
	if ours := mongoOperators(key) + mongoComparisons(key); ours != "" {
		return fmt.Errorf("is MongoDB's name; use %s, under the key that it acts on", ours)
	}
	asKey := "for a plain key, write " + syntax.Clip(EscapeKey(key))
	nearest, distance := nearestCommand(key)
	switch {
	case key == reservedKey:
		return errReserved
	case familyOf(key) != "":
		return fmt.Errorf("is not a command; did you mean %s?", nearest)
	case distance <= 2:
		return fmt.Errorf("is not a command; did you mean %s? Or, %s", nearest, asKey)
	}
	return fmt.Errorf("is not a command; %s", asKey)
}

// nearestCommand returns the command fewest edits away, in key's family if it has one.
func nearestCommand(key string) (nearest string, distance int) {
	family, typed := familyOf(key), strings.ToLower(syntax.Clip(key))
	for i := range commands {
		if family != "" && commands[i].Family() != family {
			continue
		}
		if d := editDistance(typed, commands[i].Name); nearest == "" || d < distance {
			nearest, distance = commands[i].Name, d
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
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
