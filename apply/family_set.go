package apply

import tree "github.com/stateup/stateup/apply/internal/oldtree"

func setAdd(e *engine, set, value *tree.Node) error {
	if set.Find(value) != nil {
		return nil
	}
	return listAppend(e, set, value)
}

func setRemove(_ *engine, set, value *tree.Node) error {
	if !set.RemoveAll(value) {
		return notInList(value)
	}
	return nil
}

func setDiscard(_ *engine, set, value *tree.Node) error {
	set.RemoveAll(value)
	return nil
}
