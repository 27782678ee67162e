// Package stat finds where the bytes of a state are, in few enough rows for one screen.
//
// What must remain true: it reads only the containers that it reports or passes
// through, each of them once, and keeps a bounded number of members of each.
package stat

import (
	"slices"

	"github.com/stateup/stateup/apply/internal/keypath"
	"github.com/stateup/stateup/apply/internal/tree"
)

const (
	// maxLines fits 24 lines with a heading and a prompt. A row with an odd one out takes two.
	maxLines = 22
	// The first lines go to the way down to the heaviest value, and the next to
	// the members of the top, however small they are.
	maxLinesDown = 11
	maxLinesTop  = 17
	// wideFrom is the number of members from which a container is summed up, not listed.
	wideFrom = 11
	// samples is how many members of a wide container are shown even if they are light.
	samples = 3
	// A value is heavy, and is looked into, if it has 1/heavyShare of the whole.
	heavyShare = 20
	// noteworthySize is the size from which a light value is shown for its size alone.
	noteworthySize = 1000
	// maxPassages is how many containers in a row are shown that only wrap the next.
	maxPassages = 4
)

// Row describes one value. It aliases nothing.
type Row struct {
	Path keypath.Path
	Kind tree.Kind
	// Size is the length of the value's text, with its white space.
	Size int
	// Count is the number of members of a list or object.
	Count int
	// Tallies has an entry for each kind among the members, the commonest first.
	Tallies []Tally
}

// Tally counts the members of one kind.
type Tally struct {
	Kind  tree.Kind
	Count int
	// Key is that of the first of them.
	Key string
}

// OddOneOut returns the path of a member of the rarest kind, if the container is
// wide and holds more than one kind.
func (r Row) OddOneOut() (path keypath.Path, found bool) {
	if r.Count < wideFrom || len(r.Tallies) < 2 {
		return nil, false
	}
	return slices.Concat(r.Path, keypath.Path{r.Tallies[len(r.Tallies)-1].Key}), true
}

// entry is a value that may become a row.
type entry struct {
	key   string
	value tree.Value
	size  int
	// passages counts the containers above it, in a row, that only wrap the next.
	passages int

	// These are set once it has been surveyed.
	row     Row
	largest []*entry // its largest members, the largest first
	chosen  bool
	hidden  bool // chosen only for what is below it
}

// chooser spends the lines on the entries that tell most.
type chooser struct {
	top   *entry
	lines int
	// candidates are the members of chosen containers that are worth a line.
	candidates []*entry
}

// Of returns rows for a value and for what is largest in it. Each container
// comes before its members, and they go from the largest down. at is the value's path.
func Of(value tree.Value, at keypath.Path) []Row {
	c := chooser{top: &entry{value: value, size: value.Size()}}
	c.choose(c.top, maxLines)
	c.chooseWayDown()
	for _, member := range c.top.largest[:min(len(c.top.largest), wideFrom-1)] {
		c.choose(member, maxLinesTop)
	}
	for len(c.candidates) > 0 && c.lines < maxLines {
		c.choose(c.takeLargestCandidate(), maxLines)
	}
	return c.top.appendRows(nil, slices.Clone(at))
}

func (c *chooser) chooseWayDown() {
	for e := c.top; e.chosen && len(e.largest) > 0 && c.isHeavy(e.largest[0]); {
		e = e.largest[0]
		c.choose(e, maxLinesDown)
	}
}

func (c *chooser) isHeavy(e *entry) bool { return e.size >= c.top.size/heavyShare }

// choose gives e its lines, if that keeps the total within limit.
func (c *chooser) choose(e *entry, limit int) {
	if e.chosen || c.lines >= limit {
		return
	}
	if e.row.Kind == tree.Missing {
		e.survey()
	}
	lines := 1
	if _, found := e.row.OddOneOut(); found {
		lines = 2
	}
	if e.isPassage() {
		e.largest[0].passages = e.passages + 1
		if e.passages >= maxPassages {
			e.hidden = true
			lines = 0
		}
	}
	if c.lines+lines > limit {
		return
	}
	c.lines += lines
	e.chosen = true
	c.candidates = append(c.candidates, c.worthShowing(e)...)
}

// isPassage reports whether nearly all of e is one container.
func (e *entry) isPassage() bool {
	return len(e.largest) > 0 && e.largest[0].value.Is(tree.Container) && e.size-e.largest[0].size <= e.size/heavyShare
}

// worthShowing returns those of e's members that may have a line.
func (c *chooser) worthShowing(e *entry) []*entry {
	switch {
	case e == c.top:
		return e.largest
	case e.hidden:
		return e.largest[:1]
	case !c.isHeavy(e):
		// One user of thousands is light, but shows what makes them all large.
		if len(e.largest) > 0 && e.largest[0].size >= max(e.size/2, noteworthySize) {
			return e.largest[:1]
		}
		return nil
	case e.row.Count < wideFrom:
		return e.largest
	}
	var shown []*entry
	for i, member := range e.largest {
		isTelling := member.value.Is(tree.Container) || member.size >= noteworthySize
		if c.isHeavy(member) || i < samples && isTelling {
			shown = append(shown, member)
		}
	}
	return shown
}

func (c *chooser) takeLargestCandidate() *entry {
	best := 0
	for i, candidate := range c.candidates {
		if candidate.size > c.candidates[best].size {
			best = i
		}
	}
	e := c.candidates[best]
	c.candidates = slices.Delete(c.candidates, best, best+1)
	return e
}

// appendRows appends the rows of e and of what was chosen below it. It may write
// past the end of path, which is shared on the way down so that depth costs little.
func (e *entry) appendRows(rows []Row, path keypath.Path) []Row {
	if !e.hidden {
		e.row.Path = path.Clone()
		rows = append(rows, e.row)
	}
	for _, member := range e.largest {
		if member.chosen {
			rows = member.appendRows(rows, append(path, member.key))
		}
	}
	return rows
}
