package tree

import "runtime"

// A large state does not fit the processor's cache, and work done in order
// waits for one miss at a time. The loops here read what will be needed soon,
// so tightly that the misses overlap. They change nothing, and nothing depends
// on what they find.

// Guess is a key that will soon be looked for.
type Guess struct {
	// Node is where to look, on the way in. On the way out it is probably that
	// member, or nil.
	Node *Node
	Key  string

	inside *container
	mark   uint32
}

// Warm reads, for each guess, what finding and changing the member will read.
func Warm(guesses []Guess) {
	sum := 0
	for i := range guesses {
		g := &guesses[i]
		g.inside = g.Node.opened()
		g.mark = markOf(g.Key)
	}
	for i := range guesses {
		if c := guesses[i].inside; c != nil && c.keys != nil {
			home := int(guesses[i].mark) & (len(c.keys.marks) - 1)
			sum += int(c.keys.marks[home])
			if c.keys.nodes[home] != nil {
				sum++
			}
		} else if c != nil && len(c.first.nodes) > 0 {
			sum += int(c.first.nodes[0].headLength)
		}
	}
	for i := range guesses {
		guesses[i].Node = guesses[i].likelyMember()
	}
	for i := range guesses {
		if n := guesses[i].Node; n != nil {
			sum += n.warm()
		}
	}
	for i := range guesses {
		if n := guesses[i].Node; n != nil && n.form == asContainer {
			sum += n.opened().warmEnd()
		}
	}
	runtime.KeepAlive(sum)
}

func (g *Guess) likelyMember() *Node {
	c := g.inside
	switch {
	case c == nil || !c.isObject:
	case c.keys != nil:
		marks := c.keys.marks
		for at := int(g.mark) & (len(marks) - 1); marks[at] != 0; at = (at + 1) & (len(marks) - 1) {
			if marks[at] == g.mark {
				return c.keys.nodes[at]
			}
		}
	case c.count <= smallObject:
		for _, n := range c.first.nodes {
			if n.hasKey(g.Key) {
				return n
			}
		}
	}
	return nil
}

// warm reads the start of what n points to.
func (n *Node) warm() int {
	sum := 0
	if n.headLength > 0 {
		sum += int(*n.headStart)
	}
	if n.form == asText || n.form == asContainer {
		sum += int(*(*byte)(n.pointer))
	}
	return sum
}

// warmEnd reads where a new member would go.
func (c *container) warmEnd() int {
	if len(c.blocks) == 0 {
		return 0
	}
	last := c.blocks[len(c.blocks)-1]
	if !last.loaded() {
		return int(last.text[len(last.text)-1])
	}
	if last.nodes[len(last.nodes)-1] == nil {
		return 0
	}
	return 1
}

// warm reads what going through b's nodes will read.
func (b *block) warm() {
	sum := 0
	for _, n := range b.nodes {
		sum += int(n.headLength)
	}
	for _, n := range b.nodes {
		sum += n.warm()
	}
	runtime.KeepAlive(sum)
}
