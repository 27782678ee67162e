package oldtree

// CommonEnds returns how many members at the start of two containers, and then
// at the end, have the same key and text. It passes over equal blocks without
// loading them. Between the two ends lie the members that may differ.
func CommonEnds(a, b *Node) (prefix int, restA, restB []*Node) {
	x, y := a.open(), b.open()
	// alike returns how many members are alike from i and j, in a direction.
	alike := func(i, j int, backward bool) int {
		placeX, offsetX := x.locate(i)
		placeY, offsetY := y.locate(j)
		blockX, blockY := x.blocks[placeX], y.blocks[placeY]
		edge := 0
		if backward {
			edge = blockX.count - 1
		}
		if !blockX.loaded() && offsetX == edge && offsetY == edge && blockX.text == blockY.text {
			return blockX.count
		}
		if m, n := blockX.load()[offsetX], blockY.load()[offsetY]; m.key == n.key && SameText(m, n) {
			return 1
		}
		return 0
	}
	shorter, suffix := min(x.count, y.count), 0
	for step := 1; step > 0 && prefix < shorter; prefix += step {
		step = alike(prefix, prefix, false)
	}
	for step := 1; step > 0 && prefix+suffix < shorter; suffix += step {
		step = min(alike(x.count-1-suffix, y.count-1-suffix, true), shorter-prefix-suffix)
	}
	rest := func(n *Node) (members []*Node) {
		for i := prefix; i < n.inside.count-suffix; i++ {
			members = append(members, n.At(i))
		}
		return members
	}
	return prefix, rest(a), rest(b)
}
