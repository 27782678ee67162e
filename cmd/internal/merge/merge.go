// Package merge joins two edits of one value, as version control joins two edits
// of a file.
//
// What must remain true: no change of either side is dropped, and none lands on
// another value than the one it was made to. Where that is in doubt, it is a conflict.
package merge

import (
	"slices"
	"strconv"
	"strings"

	"github.com/stateup/stateup/apply"
	"github.com/stateup/stateup/cmd/internal/jsonout"
)

// Values returns, as JSON, theirs with the changes that lead from base to mine.
// The text is empty for a missing value. If both sides changed a place, it
// returns those places too, and the text is not to be used.
func Values(base, mine, theirs apply.Value) (json string, conflicts []apply.Path) {
	var m merger
	json = m.value(apply.Path{}, base, mine, theirs)
	return json, m.conflicts
}

type merger struct{ conflicts []apply.Path }

func (m *merger) value(at apply.Path, base, mine, theirs apply.Value) string {
	allAre := func(kind apply.Kind) bool { return base.Kind() == kind && mine.Kind() == kind && theirs.Kind() == kind }
	baseText, myText, theirText := text(base), text(mine), text(theirs)
	switch {
	case myText == baseText:
		return theirText
	case theirText == baseText:
		return myText
	case allAre(apply.Object):
		return m.object(at, base, mine, theirs)
	case allAre(apply.List):
		return m.list(at, readList(base), readList(mine), readList(theirs))
	}
	// Even the same change twice: if both counted from 1 to 2, one count is lost.
	return m.conflict(at)
}

func (m *merger) conflict(at apply.Path) string {
	m.conflicts = append(m.conflicts, slices.Clone(at))
	return "null"
}

func (m *merger) object(at apply.Path, base, mine, theirs apply.Value) string {
	var members []string
	seen := map[string]bool{}
	for _, side := range []apply.Value{theirs, mine, base} {
		for key := range side.Members() {
			if seen[key] {
				continue
			}
			seen[key] = true
			step := apply.Path{key}
			if merged := m.value(append(at, key), base.Get(step), mine.Get(step), theirs.Get(step)); merged != "" {
				members = append(members, jsonout.Quote(key)+":"+merged)
			}
		}
	}
	return "{" + strings.Join(members, ",") + "}"
}

// list joins two edits of one element only if it is a record with a name. Nothing
// else tells an element that was changed from another that has moved into its position.
func (m *merger) list(at apply.Path, base, mine, theirs list) string {
	if added, only := appended(base.texts, mine.texts); only {
		return jsonout.List(slices.Concat(theirs.texts, added))
	}
	if added, only := appended(base.texts, theirs.texts); only {
		return jsonout.List(slices.Concat(mine.texts, added))
	}
	if len(mine.texts) != len(base.texts) {
		return m.conflict(at)
	}
	merged := slices.Clone(theirs.texts)
	for i, baseText := range base.texts {
		name := base.names[i]
		now, isFound := theirs.positions[name]
		switch {
		case mine.texts[i] == baseText:
		case i < len(theirs.texts) && theirs.texts[i] == baseText:
			merged[i] = mine.texts[i]
		case isFound && mine.names[i] == name:
			merged[now] = m.value(append(at, strconv.Itoa(i)), base.values[i], mine.values[i], theirs.values[now])
		default:
			m.conflict(append(at, strconv.Itoa(i)))
		}
	}
	return jsonout.List(merged)
}

// appended returns what follows base in list, and whether list starts with base.
func appended(base, list []string) (added []string, only bool) {
	if len(list) < len(base) || !slices.Equal(list[:len(base)], base) {
		return nil, false
	}
	return list[len(base):], true
}

func text(value apply.Value) string {
	if !value.Exists() {
		return ""
	}
	return value.String()
}
