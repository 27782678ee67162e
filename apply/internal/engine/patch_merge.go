package engine

import (
	"github.com/stateup/stateup/apply/internal/tree"
	"github.com/stateup/stateup/apply/internal/update"
)

// mergePatch applies an RFC 7396 patch to the target.
func (r *run) mergePatch(patch update.Member) {
	switch {
	case patch.Has(update.IsOutlined) && r.at.target().Is(tree.Object):
		r.mergePatchMembers(patch)
	case patch.Has(update.IsOutlined):
		r.rebuild(patch, r.mergePatchMembers)
	case !patch.Value().Is(tree.Null) || r.at.atRoot():
		r.replace(patch, patch.Value())
	case r.at.target() != nil:
		r.removeTarget(patch)
	}
}

func (r *run) mergePatchMembers(patch update.Member) {
	for member := range patch.Children() {
		if r.stopped() {
			return
		}
		if err := r.at.enter(member.Key(), member); err != nil {
			r.err = &PatchError{Warning: r.warning(member, err)}
		} else {
			r.mergePatch(member)
		}
		r.at.leave()
	}
}
