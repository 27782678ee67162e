package oldtree

import (
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"github.com/stateup/stateup/apply/internal/syntax"
)

// block is a run of neighbouring members: text until it is loaded, then nodes.
type block struct {
	owner *container
	text  string   // from the end of the value before the run to the end of its last
	ends  []uint16 // of each member in text, if the scan noted them
	nodes []*Node
	count int
	place int // in owner.blocks, while owner.totals is set
}

func (b *block) loaded() bool { return b.text == "" }

// member returns the node for one of b's members.
func (b *block) member(head, raw string) Node {
	n := Node{head: head, raw: raw, kind: kindOf(raw), block: b}
	if quoted := quotedKey(head); quoted != "" {
		n.key = syntax.Unquote(quoted)
	}
	return n
}

// quotedKey returns the key in a member's head as it is spelled, if it has one.
func quotedKey(head string) string {
	start, end := syntax.SkipSeparator(head, 0), strings.LastIndexByte(head, '"')
	if end < 0 {
		return ""
	}
	return head[start : end+1]
}

var scratchBuffers = sync.Pool{New: func() any { return new([]byte) }}

// parse passes the members of an unloaded block to visit, until it says no.
func (b *block) parse(visit func(Node) bool) {
	if b.ends == nil {
		b.walk(visit)
		return
	}
	previous := 0
	for _, end := range b.ends {
		start := syntax.SkipSeparator(b.text, previous)
		if b.owner.isObject {
			start = syntax.SkipSeparator(b.text, syntax.StringEnd(b.text, start))
		}
		if !visit(b.member(b.text[previous:start], b.text[start:end])) {
			return
		}
		previous = int(end)
	}
}

// walk is parse for text whose members have yet to be found.
func (b *block) walk(visit func(Node) bool) {
	// gjson needs a whole container, and goes wrong after a NaN.
	scratch := scratchBuffers.Get().(*[]byte)
	defer scratchBuffers.Put(scratch)
	brackets := "[]"
	if b.owner.isObject {
		brackets = "{}"
	}
	*scratch = append(append((*scratch)[:0], brackets[0]), make([]byte, len(b.text))...)
	syntax.CopyMasked((*scratch)[1:], b.text, 0)
	*scratch = append(*scratch, brackets[1])

	text, end := b.text, 0
	gjson.Parse(syntax.AsString(*scratch)).ForEach(func(_, value gjson.Result) bool {
		previous, start := end, value.Index-1
		end = start + len(value.Raw)
		return visit(b.member(text[previous:start], text[start:end]))
	})
}

// load returns b's members as nodes.
func (b *block) load() []*Node {
	if b.loaded() {
		return b.nodes
	}
	capacity := b.count
	if capacity == 0 { // not counted yet
		capacity = min(strings.Count(b.text, ",")+1, 64)
	}
	slab := make([]Node, 0, capacity)
	b.parse(func(n Node) bool {
		slab = append(slab, n)
		return true
	})
	b.text, b.ends, b.count, b.nodes = "", nil, len(slab), make([]*Node, len(slab))
	for i := range slab {
		b.nodes[i] = &slab[i]
	}
	return b.nodes
}

// search returns b's nodes if one of them may match, and loads b only if one does.
func (b *block) search(mayMatch filter, matches func(*Node) bool) []*Node {
	if b.loaded() {
		b.owner.spent += costPerNode * b.count
		return b.nodes
	}
	if b.owner.spent += len(b.text); !mayMatch(b.text) {
		return nil
	}
	b.owner.spent += costPerParse * b.count
	found, candidate := false, new(Node)
	b.parse(func(n Node) bool {
		*candidate = n
		found = matches(candidate)
		return !found
	})
	if !found {
		return nil
	}
	return b.load()
}
