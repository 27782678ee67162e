package tree

import (
	"runtime"
	"runtime/debug"
	"strings"
	"sync"

	"github.com/stateup/stateup/apply/internal/syntax"
)

const (
	// scanAheadFrom is the length from which a second processor pays.
	scanAheadFrom = 512 << 10
	// headStart is about what the main scan gets through while the other starts.
	headStart = 64 << 10
	// aheadDepth is how deep the containers in the middle are taken to lie, so
	// that the limit on nesting is never applied too loosely.
	aheadDepth = 16
	maxGuesses = 64
)

// secondHalf scans from the middle of a text while the main scan is on its way
// there. It guesses that a comma separates members, and scans to the end of
// their container; then of the one around it, and so on. The main scan takes
// over a result only where it is itself at that comma, in that kind of
// container, so a wrong guess costs time and nothing else.
type secondHalf struct {
	from  int
	done  sync.WaitGroup
	rests map[restStart]rest
}

type restStart struct {
	offset   int // the end of the member before
	isObject bool
}

// rest is the remaining members of a large container.
type rest struct {
	members *container
	closer  int // the offset of its closing bracket
}

// scanAhead returns nil if the text is better scanned in one piece.
func scanAhead(t *Tree, text string) *secondHalf {
	if len(text) < scanAheadFrom || runtime.GOMAXPROCS(0) < 2 {
		return nil
	}
	h := &secondHalf{from: len(text)/2 + headStart, rests: map[restStart]rest{}}
	h.done.Go(func() {
		// If a mapped file is cut short, the main scan meets the same fault, and its caller handles it.
		debug.SetPanicOnFault(true)
		defer func() { _ = recover() }()
		h.scan(t, text)
	})
	return h
}

func (h *secondHalf) scan(t *Tree, text string) {
	for at, guesses := h.from, 0; guesses < maxGuesses; guesses++ {
		next := strings.IndexByte(text[at:], ',')
		if next < 0 {
			return
		}
		comma := at + next
		_, firstEnd := syntax.Token(text, comma+1)
		second, _ := syntax.Token(text, firstEnd)
		start := restStart{offset: len(syntax.TrimSpaceRight(text[:comma])), isObject: second == ":"}
		innermost := "["
		if start.isObject {
			innermost = `{"":`
		}
		s := scanner{tree: t, text: text, skim: true}
		s.resume(strings.Repeat("[", aheadDepth-1)+innermost, start.offset)
		members, err := s.members(start.isObject)
		if err == nil {
			h.rests[start] = rest{members, s.offset() - 1}
		} else if s.offset() > comma+blockSize { // no wrong guess, but wrong text
			return
		}
		at = max(comma+1, s.offset())
	}
}

func (h *secondHalf) wait() {
	if h != nil {
		h.done.Wait()
	}
}

// restOf returns the members that follow offset, if they have been scanned.
func (h *secondHalf) restOf(offset int, isObject bool, depth int) rest {
	if h == nil || offset < h.from || depth > aheadDepth {
		return rest{}
	}
	h.wait()
	return h.rests[restStart{offset, isObject}]
}

// resume goes on at offset, as if a value had just ended in the open containers.
func (s *scanner) resume(open string, offset int) {
	prefix := open + `""`
	s.decoder = syntax.NewDecoder(prefix, s.text[offset:])
	s.base = offset - len(prefix)
}

// openContainers returns text that opens the containers that the scan is in.
func (s *scanner) openContainers() (open string) {
	for level := 1; level <= s.decoder.StackDepth(); level++ {
		if kind, _ := s.decoder.StackIndex(level); kind == '{' {
			open += `{"":`
		} else {
			open += "["
		}
	}
	return open
}
