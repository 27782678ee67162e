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
		return m.list(at, elements(base), elements(mine), elements(theirs))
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

// list takes each element as one place. Nothing tells an element that was changed
// from another that has moved into its position, so two edits of one never join.
func (m *merger) list(at apply.Path, base, mine, theirs []string) string {
	if added, only := appended(base, mine); only {
		return jsonout.List(slices.Concat(theirs, added))
	}
	if added, only := appended(base, theirs); only {
		return jsonout.List(slices.Concat(mine, added))
	}
	if len(mine) != len(base) {
		return m.conflict(at)
	}
	merged := slices.Clone(theirs)
	for i := range base {
		switch {
		case mine[i] == base[i]:
		case i < len(theirs) && theirs[i] == base[i]:
			merged[i] = mine[i]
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

func elements(list apply.Value) []string {
	var texts []string
	for _, element := range list.Members() {
		texts = append(texts, element.String())
	}
	return texts
}

func text(value apply.Value) string {
	if !value.Exists() {
		return ""
	}
	return value.String()
}
