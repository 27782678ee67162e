package tree

import "github.com/stateup/stateup/apply/internal/syntax"

const (
	// shareFrom is the length from which text is referred to and not copied.
	shareFrom = 2 << 10
	// pieceSize is the length at which the buffer becomes a piece.
	pieceSize = 256 << 10
)

// output gathers text as pieces, and stops caring soon after limit bytes.
type output struct {
	pieces [][]byte
	buffer []byte
	size   int // of the pieces
	limit  int

	// source[from:to] is written but not yet in buffer or pieces, so that
	// neighbouring spans of the file can leave as one piece. What leaves is
	// that span of original, which is source with its comments.
	source, original string
	from, to         int
}

func (o *output) full() bool { return o.size+len(o.buffer)+o.to-o.from > o.limit }

// write adds any text.
func (o *output) write(text string) {
	if text == "" {
		return
	}
	at, inSource := syntax.OffsetIn(o.source, text)
	if inSource && at == o.to {
		o.to += len(text)
		return
	}
	o.settle()
	if inSource {
		o.from, o.to = at, at+len(text)
	} else {
		o.add(text)
	}
}

// writeNew adds short text that is not from the source.
func (o *output) writeNew(text string) {
	o.settle()
	o.buffer = append(o.buffer, text...)
}

// settle makes it safe to append to buffer directly.
func (o *output) settle() {
	if o.from < o.to {
		o.add(o.original[o.from:o.to])
		o.from = o.to
	}
}

func (o *output) add(text string) {
	if len(text) < shareFrom {
		o.buffer = append(o.buffer, text...)
		o.spill()
		return
	}
	o.flush()
	o.addPiece(syntax.AsBytes(text))
}

func (o *output) addPiece(piece []byte) {
	o.pieces = append(o.pieces, piece)
	o.size += len(piece)
}

// spill keeps the buffer short, so that growing it never copies much.
func (o *output) spill() {
	if len(o.buffer) >= pieceSize {
		o.flush()
		o.buffer = make([]byte, 0, pieceSize+shareFrom)
	}
}

func (o *output) flush() {
	if len(o.buffer) > 0 {
		o.addPiece(o.buffer)
		o.buffer = o.buffer[len(o.buffer):]
	}
}

// finish returns the pieces, and whether they are all of the text.
func (o *output) finish() (pieces [][]byte, whole bool) {
	o.settle()
	o.flush()
	return o.pieces, !o.full()
}
