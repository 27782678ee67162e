package apply

import (
	"github.com/stateup/stateup/apply/internal/engine"
	"github.com/stateup/stateup/apply/internal/stat"
)

// StatRow describes one value: its Path, Kind and Size in bytes, and for a list or
// object its Count, the Tallies of its members by kind, and any OddOneOut.
type StatRow = stat.Row

// Stat describes the value at path and what is largest in it, in about twenty
// rows. Each container comes before its members, and they go from the largest
// down. A missing value has no rows.
func (s *State) Stat(path Path) []StatRow {
	value := s.Get(path)
	if !value.Exists() {
		return nil
	}
	return stat.Of(engine.Unwrap(value), path)
}
