package oldtree

import (
	"cmp"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/stateup/stateup/apply/internal/syntax"
)

const (
	// blockSize is the length at which a run of members becomes a block, and
	// a single member gets a node at once. Opening anything re-reads about
	// this much, however deep it lies.
	blockSize = 4096
	// skimAfter is how many small containers in a row make the scanner expect
	// more, and check each in one call, which is faster than token by token.
	skimAfter = 64
	// maxNotedEnds keeps the offsets of tiny members from rivalling the text in size.
	maxNotedEnds = 512
)

// open returns the members of a list or object.
func (n *Node) open() *container {
	if n.inside != nil {
		return n.inside
	}
	if len(n.raw) > 2*blockSize {
		// It was skimmed, or came from an update. Not skimming now means that
		// no byte is scanned a third time.
		s := scanner{text: n.raw, decoder: syntax.NewDecoder("", n.raw)}
		n.inside, _ = s.container() // the text was checked
	}
	if n.inside == nil {
		n.inside = &container{isObject: n.kind == Object}
		if members := syntax.TrimSpaceRight(n.raw[1 : len(n.raw)-1]); members != "" {
			n.inside.blocks = []*block{{owner: n.inside, text: members}}
			loaded := n.inside.blocks[0].load()
			if n.inside.count = len(loaded); len(loaded) > 1 {
				n.inside.separator = gapOf(loaded[1].head)
			}
		}
	}
	n.inside.node = n
	return n.inside
}

type scanner struct {
	text    string
	decoder *jsontext.Decoder
	base    int // the decoder's first offset in text
	skim    bool
	ahead   *secondHalf // or nil
	ends    []uint16    // a stack: of the members in each open container's last run
}

func (s *scanner) offset() int { return s.base + int(s.decoder.InputOffset()) }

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

// members is container, from after the opening bracket or after a member.
func (s *scanner) members(isObject bool) (*container, error) {
	var (
		blocks        []*block
		separator     string
		count, smalls int
		end           = s.offset()  // of the last member
		runStart      = end         // the members since the last block
		runEnds       = len(s.ends) // where their ends start in s.ends
	)
	closeRun := func(at int) {
		if ends := s.ends[runEnds:]; len(ends) > 0 {
			b := &block{text: s.text[runStart:at], count: len(ends)}
			if len(ends) <= maxNotedEnds {
				b.ends = slices.Clone(ends)
			}
			blocks = append(blocks, b)
		}
		runStart, s.ends = end, s.ends[:runEnds]
	}
	for kind := s.decoder.PeekKind(); kind != '}' && kind != ']'; kind = s.decoder.PeekKind() {
		if rest := s.ahead.restOf(end, isObject, s.decoder.StackDepth()); rest.members != nil {
			closeRun(end)
			blocks, count, separator = append(blocks, rest.members.blocks...), count+rest.members.count, cmp.Or(separator, gapOf(s.text[end:]))
			s.resume(s.openContainers(), rest.closer)
			break
		}
		start, keyEnd := end, end
		if isObject {
			if _, err := s.decoder.ReadValue(); err != nil {
				return nil, err
			}
			keyEnd, kind = s.offset(), s.decoder.PeekKind()
		}
		inside, err := s.value(kind, !s.skim || smalls < skimAfter)
		if err != nil {
			return nil, err
		}
		end = s.offset()
		if count++; count == 2 {
			separator = gapOf(s.text[start:])
		}
		if end-start >= blockSize {
			closeRun(start)
			blocks, smalls = append(blocks, s.largeMember(start, keyEnd, end, inside)), 0
			continue
		}
		if kind == '{' || kind == '[' {
			smalls++
		}
		if s.ends = append(s.ends, uint16(end-runStart)); end-runStart >= blockSize {
			closeRun(end)
		}
	}
	if _, err := s.decoder.ReadToken(); err != nil || blocks == nil {
		s.ends = s.ends[:runEnds]
		return nil, err
	}
	closeRun(end)
	c := &container{isObject: isObject, blocks: blocks, count: count, separator: separator}
	for _, b := range blocks {
		b.owner = c
	}
	return c, nil
}

// largeMember returns a block that holds just one member, already loaded.
func (s *scanner) largeMember(start, keyEnd, end int, inside *container) *block {
	valueStart := syntax.SkipSeparator(s.text, keyEnd)
	b := &block{count: 1}
	n := b.member(s.text[start:valueStart], s.text[valueStart:end])
	if n.inside = inside; inside != nil {
		inside.node = &n
	}
	b.nodes = []*Node{&n}
	return b
}

// gapOf returns the white space and comma that a member's text starts with.
func gapOf(member string) string { return member[:syntax.SkipSeparator(member, 0)] }
