package apply

import "github.com/stateup/stateup/apply/internal/tree"

// lookAhead is how many documents are warmed at once.
const lookAhead = 32

// warmer brings the places that documents name into the processor's cache, a
// level at a time. It affects speed only.
type warmer struct {
	level, next frontier
}

// frontier pairs members of documents with their places in the state.
type frontier struct {
	members []memberRef
	places  []tree.Lookup
}

type memberRef struct{ document, member int32 }

func (f *frontier) add(document, member int, in *tree.Node, key string) {
	f.members, f.places = append(f.members, memberRef{int32(document), int32(member)}), append(f.places, tree.Lookup{})
	f.places[len(f.places)-1].Set(in, key)
}

func (f *frontier) clear() { f.members, f.places = f.members[:0], f.places[:0] }

func (w *warmer) warm(root *tree.Node, documents []Document) {
	const maxMembers = 256 // more would push each other out of the cache
	w.level.clear()
	for i, d := range documents {
		if len(d.members) <= maxMembers && d.source.format != JSONPatch {
			w.level.add(i, 0, root, "")
		}
	}
	for ; len(w.level.members) > 0; w.level, w.next = w.next, w.level {
		w.next.clear()
		for i, parent := range w.level.members {
			d, target := &documents[parent.document], w.level.places[i].Node
			if !target.Indexed() {
				continue
			}
			for child := range d.children(int(parent.member)) {
				if d.members[child].role.isPlain() {
					w.next.add(int(parent.document), child, target, d.key(child))
				}
			}
		}
		tree.Warm(w.next.places)
	}
}
