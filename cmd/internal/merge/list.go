package merge

import "github.com/stateup/stateup/apply"

// list is the elements of a list, and what tells them apart.
type list struct {
	values []apply.Value
	texts  []string
	// names are empty for the elements that have none, or that share theirs.
	names     []string
	positions map[string]int // by name
}

func readList(value apply.Value) list {
	l := list{positions: map[string]int{}}
	counts := map[string]int{}
	for _, element := range value.Members() {
		name := nameOf(element)
		counts[name]++
		l.values = append(l.values, element)
		l.texts = append(l.texts, element.String())
		l.names = append(l.names, name)
	}
	for i, name := range l.names {
		if name == "" || counts[name] > 1 {
			l.names[i] = ""
			continue
		}
		l.positions[name] = i
	}
	return l
}

// nameOf returns the member that names a record, or "". Only the customary keys
// count: any other that has stayed the same may be a status that two records share.
func nameOf(record apply.Value) string {
	for _, key := range []string{"id", "_id", "uuid", "key", "name"} {
		if member := record.Get(apply.Path{key}); member.Exists() {
			if !member.IsScalar() {
				return ""
			}
			return key + "=" + member.String()
		}
	}
	return ""
}

// Landmark is an element of a list that a path leads through.
type Landmark struct {
	Path apply.Path
	// identity is the element's name, or else all of its text.
	identity string
}

// Landmarks returns the elements on the way from root to path.
func Landmarks(root apply.Value, path apply.Path) []Landmark {
	var landmarks []Landmark
	for depth := range path {
		if root.Get(path[:depth]).Kind() == apply.List {
			at := path[:depth+1]
			landmarks = append(landmarks, Landmark{Path: at, identity: identityAt(root, at)})
		}
	}
	return landmarks
}

// Stands reports whether the landmark's place in root still holds the same element.
func (l Landmark) Stands(root apply.Value) bool { return identityAt(root, l.Path) == l.identity }

func identityAt(root apply.Value, at apply.Path) string {
	element := root.Get(at)
	name := nameOf(element)
	if _, isUnique := readList(root.Get(at[:len(at)-1])).positions[name]; isUnique {
		return name
	}
	return text(element)
}
