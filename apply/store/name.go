package store

import (
	"fmt"
	"slices"
	"strings"
)

// maxPartLength leaves room for ".json.lock" in a file name of 255 bytes.
const maxPartLength = 245

// Name names a state in a Store. Only ParseName makes one, so none can reach
// outside its store.
type Name struct{ text string }

// ParseName reads @tenant/namespace/name, of one to three parts.
func ParseName(text string) (Name, error) {
	rest, ok := strings.CutPrefix(text, "@")
	if parts := strings.Split(rest, "/"); !ok || len(parts) > 3 || slices.ContainsFunc(parts, badPart) {
		const rule = "a name is @ and one to three parts joined by /, each of up to %d lower-case letters, digits, _, - and inner dots"
		return Name{}, fmt.Errorf("%q is not a state's name: "+rule, text, maxPartLength)
	}
	return Name{rest}, nil
}

func badPart(part string) bool {
	return part == "" || len(part) > maxPartLength || part[0] == '.' || part[len(part)-1] == '.' ||
		strings.Trim(part, "abcdefghijklmnopqrstuvwxyz0123456789_-.") != ""
}

func (n Name) String() string { return "@" + n.text }

// Text is the name without its @.
func (n Name) Text() string { return n.text }

// SortNames puts names in order and drops repeats.
func SortNames(names []Name) []Name {
	slices.SortFunc(names, func(a, b Name) int { return strings.Compare(a.text, b.text) })
	return slices.Compact(names)
}
