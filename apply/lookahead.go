package apply

import (
	"slices"

	tree "github.com/stateup/stateup/apply/internal/oldtree"
)

const (
	// windowSize is how many documents are looked up at once.
	windowSize = 32
	// maxWindowMembers keeps one document from pushing the others out of the cache.
	maxWindowMembers = 256
)

// lookahead finds the places that the next documents name, all of one level
// together, which in a large state is much faster than one after another.
type lookahead struct {
	starts      [windowSize]int // of each document in found
	found       []*tree.Node    // by member; nil if unknown
	current     int             // the start of the document being applied, or -1
	level, next frontier
}

// frontier pairs members of documents with their places in the state.
type frontier struct {
	members []memberRef
	places  []tree.Lookup
}

type memberRef struct{ document, member int32 }

func (f *frontier) add(document, member int, in *tree.Node, key string) {
	f.members = append(f.members, memberRef{int32(document), int32(member)})
	f.places = slices.Grow(f.places, 1)[:len(f.members)]
	f.places[len(f.places)-1].Set(in, key)
}

func (f *frontier) clear() { f.members, f.places = f.members[:0], f.places[:0] }

// advance moves to document i, the one after the last.
func (l *lookahead) advance(root *tree.Node, documents []Document, i int) {
	if l.current = -1; i < windowSize { // a short batch gains nothing
		return
	}
	if i%windowSize == 0 {
		l.lookUp(root, documents[i:min(i+windowSize, len(documents))])
	}
	l.current = l.starts[i%windowSize]
}

// member returns the member of parent that the document's member i names, if it
// was found and is still there.
func (l *lookahead) member(parent *tree.Node, i int) *tree.Node {
	if l.current < 0 || parent == nil {
		return nil
	}
	if node := l.found[l.current+i]; node != nil && node.Parent() == parent {
		return node
	}
	return nil
}

// forget must be called when a member gets another key.
func (l *lookahead) forget() { clear(l.found) }

func (l *lookahead) lookUp(root *tree.Node, documents []Document) {
	l.level.clear()
	total := 0
	for i, d := range documents {
		if l.starts[i] = -1; len(d.members) <= maxWindowMembers && d.source.format != JSONPatch {
			l.level.add(i, 0, root, "")
			l.starts[i], total = total, total+len(d.members)
		}
	}
	l.found = append(l.found[:0], make([]*tree.Node, total)...)
	for ; len(l.level.members) > 0; l.level, l.next = l.next, l.level {
		l.next.clear()
		for i, at := range l.level.members {
			d, node := &documents[at.document], l.level.places[i].Node
			if l.found[l.starts[at.document]+int(at.member)] = node; !node.Indexed() {
				continue
			}
			for child := range d.children(int(at.member)) {
				if d.members[child].role.isPlain() {
					l.next.add(int(at.document), child, node, d.key(child))
				}
			}
		}
		tree.GetAll(l.next.places)
	}
}
