package tree

import (
	"github.com/go-json-experiment/json/jsontext"

	"github.com/stateup/stateup/apply/internal/syntax"
)

// skimAfter is how many small containers in a row make the scanner expect
// more, and check each in one call, which is faster than token by token.
const skimAfter = 64

// scanner checks text, and cuts its large containers into blocks. It may run
// beside another, so it takes nothing from the tree's memory.
type scanner struct {
	tree    *Tree
	text    string
	decoder *jsontext.Decoder
	base    int // the decoder's first offset in text
	skim    bool
	ahead   *secondHalf // or nil
}

func (s *scanner) offset() int { return s.base + int(s.decoder.InputOffset()) }

// value checks a value. If it descends into a large container, it returns that.
func (s *scanner) value(kind jsontext.Kind, descend bool) (*container, error) {
	if descend && (kind == '{' || kind == '[') {
		return s.container()
	}
	_, err := s.decoder.ReadValue()
	return nil, err
}

// container checks a list or object. It returns nil for a small one.
func (s *scanner) container() (*container, error) {
	opener, err := s.decoder.ReadToken()
	if err != nil {
		return nil, err
	}
	return s.members(opener.Kind() == '{')
}

// cutter gathers members into blocks.
type cutter struct {
	blocks []*block
	count  int
	// The run is the members since the last block.
	runStart, runCount int
}

// endRun makes a block of the run, which ends at end.
func (c *cutter) endRun(text string, end int) {
	if c.runCount > 0 {
		c.blocks = append(c.blocks, &block{text: syntax.AsBytes(text[c.runStart:end]), count: int32(c.runCount)})
	}
	c.runStart, c.runCount = end, 0
}

// members is container, from after the opening bracket or after a member.
func (s *scanner) members(isObject bool) (*container, error) {
	end := s.offset() // of the last member
	opener, firstEnd := end-1, end
	cut := cutter{runStart: end}
	smallContainers := 0
	for kind := s.decoder.PeekKind(); kind != '}' && kind != ']'; kind = s.decoder.PeekKind() {
		if rest := s.ahead.restOf(end, isObject, s.decoder.StackDepth()); rest.members != nil {
			cut.endRun(s.text, end)
			cut.blocks = append(cut.blocks, rest.members.blocks...)
			cut.count += rest.members.size()
			s.resume(s.openContainers(), rest.closer)
			break
		}
		start := end
		if isObject {
			if _, err := s.decoder.ReadValue(); err != nil {
				return nil, err
			}
			kind = s.decoder.PeekKind()
		}
		keyEnd := s.offset()
		inside, err := s.value(kind, !s.skim || smallContainers < skimAfter)
		if err != nil {
			return nil, err
		}
		end = s.offset()
		if cut.count == 0 {
			firstEnd = end
		}
		cut.count++
		if end-start >= blockSize {
			cut.endRun(s.text, start)
			cut.blocks = append(cut.blocks, s.largeMember(start, keyEnd, end, inside))
			cut.runStart = end
			smallContainers = 0
			continue
		}
		if kind == '{' || kind == '[' {
			smallContainers++
		}
		cut.runCount++
		if end-cut.runStart >= blockSize {
			cut.endRun(s.text, end)
		}
	}
	if _, err := s.decoder.ReadToken(); err != nil || len(cut.blocks) == 0 {
		return nil, err
	}
	cut.endRun(s.text, end)
	c := &container{tree: s.tree, isObject: isObject, blocks: cut.blocks, count: int32(cut.count), firstEnd: uint32(firstEnd - opener)}
	for _, b := range c.blocks {
		b.owner = c
	}
	return c, nil
}

// largeMember returns a block that holds just one member, already loaded.
func (s *scanner) largeMember(start, keyEnd, end int, inside *container) *block {
	valueStart := syntax.SkipSeparator(s.text, keyEnd)
	head := s.text[start:valueStart]
	n := new(Node)
	n.block = &block{count: 1, nodes: []*Node{n}}
	n.setHead(head, hasEscapes(head))
	n.setText(s.text[valueStart:end])
	if inside != nil {
		n.adopt(inside)
	}
	return n.block
}
