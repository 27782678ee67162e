package tree

// repeatsFoundUpTo is the number of members up to which Skim looks for repeated
// keys. In a wider object, that would take most of its time and memory.
const repeatsFoundUpTo = 100_000

// Key is a member's key, not yet decoded. An element's is empty.
type Key struct{ quoted string }

func (k Key) String() string { return decodeKey(k.quoted, hasEscapes(k.quoted)) }

// Skim is Members for a caller that wants few of the keys, and for which a
// repeated key in a very wide object may count each time.
func (v Value) Skim(yield func(key Key, value Value) bool) {
	if v.node == nil && v.Is(Object) {
		v = Value{node: newTree().New(v)}
	}
	if v.node != nil && v.node.open().size() <= repeatsFoundUpTo {
		v.node.open().markShadowed()
	}
	v.allMembers(func(m member) bool { return m.flags&invisible != 0 || yield(Key{m.quotedKey}, m.value) })
}
