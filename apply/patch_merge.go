package apply

import tree "github.com/stateup/stateup/apply/internal/oldtree"

// mergePatch applies the RFC 7396 patch i to the target.
func (e *engine) mergePatch(i int) {
	switch e.at = i; {
	case e.members[i].holds&isObject != 0 && e.target().Is(tree.Object):
		e.mergePatchMembers(i)
	case e.members[i].holds&isObject != 0:
		e.rebuild(i, func() { e.mergePatchMembers(i) })
	case e.value(i) != "null" || e.atRoot():
		e.replace(e.value(i))
	case e.target() != nil:
		e.deleteTarget()
	}
}

func (e *engine) mergePatchMembers(i int) {
	for child := range e.children(i) {
		if e.at = child; e.fatal != nil {
			return
		}
		if err := e.enterMember(child); err != nil {
			e.fatal = &PatchError{Warning: e.warning(err)}
		} else {
			e.mergePatch(child)
		}
		e.leave()
	}
}
