package engine

import (
	"fmt"

	"github.com/stateup/stateup/apply/internal/limit"
	"github.com/stateup/stateup/apply/internal/tree"
)

// ErrResultTooLarge refuses a state that would be past the size limit.
var ErrResultTooLarge = fmt.Errorf("the result would be %w", limit.ErrTooLarge)

// sizeBudget counts what is written, so that an update that multiplies its own
// text is refused before the result is built.
type sizeBudget struct {
	root     *tree.Node
	left     int // how much may be written before the state must be measured
	exceeded bool
}

func (b *sizeBudget) charge(size int) {
	b.left -= size
	if b.left < 0 {
		b.measure()
	}
}

func (b *sizeBudget) measure() {
	left := limit.MaxSize - b.root.Value().Size()
	b.exceeded = b.exceeded || left < 0
	b.left = max(left, limit.MaxSize/32) // near the limit, do not measure at every step
}
