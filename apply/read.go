package apply

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	tree "github.com/stateup/stateup/apply/internal/oldtree"
	"github.com/stateup/stateup/apply/internal/syntax"
)

// Value is a view of a value in a state; a later Apply may change it. The zero
// Value is missing.
type Value struct{ node *tree.Node }

// ParseValue checks the text of one JSON value. source names it in errors.
func ParseValue(source, text string) (Value, error) {
	document, problem := tree.Parse(text)
	if problem != nil {
		return Value{}, syntax.Origin{Source: source}.Locate(text, problem)
	}
	return Value{document.Root}, nil
}

// StringValue returns UTF-8 text as a JSON string.
func StringValue(text string) Value { return Value{tree.New(syntax.Quote(text))} }

// Get returns the value at path.
func (s *State) Get(path Path) Value { return Value{descend(s.root, path)} }

// descend returns the value at path below n, or nil.
func descend(n *tree.Node, path Path) *tree.Node {
	for _, key := range path {
		n = n.Child(key)
	}
	return n
}

// Deadline returns when a value of this state expires, if it has a deadline of its own.
func (s *State) Deadline(v Value) (deadline time.Time, ok bool) { return s.deadlines.of(v.node) }

// NextDeadline returns the earliest of the deadlines that the state was opened with.
func (s *State) NextDeadline() (deadline time.Time, ok bool) {
	return s.deadlines.next, !s.deadlines.next.IsZero()
}

// Now returns the moment at which the state was opened, to the millisecond.
func (s *State) Now() time.Time { return s.now }

// Exists reports whether the value is there. null is.
func (v Value) Exists() bool { return v.node != nil }

// IsScalar reports whether the value is a number, string or boolean.
func (v Value) IsScalar() bool { return v.node.Is(tree.Number | tree.String | tree.Bool) }

// IsContainer reports whether the value is a list or an object.
func (v Value) IsContainer() bool { return v.node.Is(tree.Container) }

// Text returns the decoded text of a string.
func (v Value) Text() (text string, ok bool) {
	if !v.node.Is(tree.String) {
		return "", false
	}
	return v.node.Text(), true
}

// JSON returns the value on one line, or Pretty. A missing value is null.
func (v Value) JSON(spacing Spacing) (Text, error) {
	return wholeText(cmp.Or(v.node, tree.New("null")).Render(styles[cmp.Or(spacing, Compact)], MaxSize))
}

// String returns the value as JSON on one line. A missing value is null.
func (v Value) String() string { return cmp.Or(v.node, tree.New("null")).String() }

// Len returns the size of a list, object or string (in code points); 0 if missing.
func (v Value) Len() (int, error) {
	switch {
	case v.node == nil:
		return 0, nil
	case v.node.Is(tree.String):
		return syntax.CodePoints(v.node.Text()), nil
	case v.IsContainer():
		return v.node.Len(), nil
	}
	return 0, needs("a list, an object or a string", v.node)
}

// Keys returns an object's keys, or a list's indices.
func (v Value) Keys() []string {
	if !v.IsContainer() {
		return nil
	}
	var keys []string
	for i, member := range v.node.Members() {
		keys = append(keys, memberStep(v.node, i, member).name())
	}
	return keys
}

// Ranked is a member of an object, and the number that it is ranked by.
type Ranked struct {
	Key          string
	Score, Value Value
}

// Top returns the count highest members of an object, highest first; ties go
// to the lower key. With a path in by, members are records that hold their
// number there.
func (v Value) Top(count int, by Path) ([]Ranked, error) {
	if !v.node.Is(tree.Object) {
		return nil, needs("an object", v.node)
	}
	type candidate struct {
		rank          tree.Rank
		score, member *tree.Node
	}
	var best []candidate
	cut := func() {
		slices.SortFunc(best, func(a, b candidate) int { return a.rank.Compare(b.rank) })
		best = best[:min(count, len(best))]
	}
	full := false // whether best[count-1] is the rank to beat
	for _, member := range v.node.Members() {
		score := descend(member, by)
		if !score.Rankable() {
			return nil, unrankable(append(Path{member.Key()}, by...), score)
		}
		rank := tree.Rank{Key: member.Key(), Score: score.Number()}
		if count == 0 || full && rank.Compare(best[count-1].rank) > 0 {
			continue
		}
		if best = append(best, candidate{rank, score, member}); len(best)/2 >= count {
			cut()
			full = true
		}
	}
	cut()
	top := make([]Ranked, len(best))
	for i, c := range best {
		top[i] = Ranked{strings.Clone(c.rank.Key), Value{c.score}, Value{c.member}}
	}
	return top, nil
}

func unrankable(at Path, found *tree.Node) error {
	return fmt.Errorf("%w at %s", needs("numbers to rank", found), at)
}
