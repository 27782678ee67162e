package engine

import (
	"github.com/stateup/stateup/apply/internal/tree"
	"github.com/stateup/stateup/apply/internal/update"
)

const (
	// windowSize is how many documents are looked at together.
	windowSize = 32
	// maxWindowDocument keeps one document from pushing the others out of the cache.
	maxWindowDocument = 4 << 10
)

// lookahead warms the places that the next documents name, a level at a time.
// It only affects speed.
type lookahead struct{ level, next frontier }

// frontier pairs members of documents with their places in the state.
type frontier struct {
	members []update.Member
	guesses []tree.Guess
}

func (f *frontier) clear() {
	f.members = f.members[:0]
	f.guesses = f.guesses[:0]
}

// addChildren adds the plain keys of object, to be looked for in node.
func (f *frontier) addChildren(object update.Member, node *tree.Node) {
	for member := range object.Children() {
		if member.Role().IsPlain() {
			f.members = append(f.members, member)
			f.guesses = append(f.guesses, tree.Guess{})
			guess := &f.guesses[len(f.guesses)-1]
			guess.Node, guess.Key = node, member.Key()
		}
	}
}

func (l *lookahead) warm(root *tree.Node, documents []update.Document) {
	l.level.clear()
	for i := range documents {
		if d := &documents[i]; d.Size() <= maxWindowDocument && d.Format() != update.JSONPatch {
			l.level.addChildren(update.Root(d), root)
		}
	}
	for len(l.level.members) > 0 {
		tree.Warm(l.level.guesses)
		l.next.clear()
		for i, member := range l.level.members {
			if node := l.level.guesses[i].Node; node.Is(tree.Object) {
				l.next.addChildren(member, node)
			}
		}
		l.level, l.next = l.next, l.level
	}
}
