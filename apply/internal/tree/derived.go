package tree

import "slices"

// derived is what a container has worked out about its values. An edit only
// notes which member changed; each part catches up when it is next used, and
// is dropped if so much has changed that starting again is quicker.
type derived struct {
	indexes  []*valueIndex
	ranking  *liveRanking
	sorted   *sortedOrder
	flatText string // the container on one line, for copies to share
}

func (c *container) derive() *derived {
	if c.derived == nil {
		c.derived = new(derived)
	}
	return c.derived
}

// stamp is a member as it was at one time.
type stamp struct {
	node     *Node
	revision uint8
}

func stampOf(n *Node) stamp { return stamp{n, n.revision} }

// isCurrent reports whether the member is still in c, and probably unchanged.
func (s stamp) isCurrent(c *container) bool {
	return s.node.revision == s.revision && s.node.block.owner == c && !s.node.has(invisible)
}

// memberChanged notes that the member n is new, or has changed.
func (d *derived) memberChanged(n *Node) {
	d.flatText = ""
	count := n.block.owner.size()
	for i, index := range slices.Backward(d.indexes) {
		index.pending = append(index.pending, pendingMember{stamp: stampOf(n)})
		if len(index.pending)+len(index.entries) > 4*count+64 {
			d.indexes = slices.Delete(d.indexes, i, i+1)
		}
	}
	if d.ranking != nil {
		d.ranking.pending = append(d.ranking.pending, stampOf(n))
		if len(d.ranking.pending)+len(d.ranking.heap) > 2*count+16 {
			d.ranking = nil
		}
	}
	if d.sorted != nil {
		d.sorted.displaced = append(d.sorted.displaced, n)
		if len(d.sorted.displaced) > count/8+2 {
			d.sorted = nil
		}
	}
}

// What a search takes, in nanoseconds. A container gets an index once
// searching it has cost as much as building one would.
const (
	bytesFilteredPerNanosecond = 4
	costToCompareKey           = 4
	costToCompareValue         = 15
	costToWalkMember           = 25
	costToIndexKey             = 50
	costToIndexValue           = 150
	maxSearchCost              = 1 << 30
)

// chargeSearch accounts for the part of a search's cost that an index would save.
func (c *container) chargeSearch(saving int) {
	c.searchCost = int32(min(int(c.searchCost)+max(0, min(saving, maxSearchCost-1)), maxSearchCost))
}

func (c *container) worthIndexing(costPerMember int) bool {
	return int64(c.searchCost) > min(int64(costPerMember)*int64(c.count), maxSearchCost-2)
}
