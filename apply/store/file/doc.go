// Package file keeps states in files: one at a path, or many by name in a
// directory. docs/safety.md gives the steps of a write.
//
// What must remain true:
//
//   - A state is only ever replaced whole, by a rename, so a reader needs no lock
//     and a crash leaves the old version or the new one.
//   - Writers exclude each other by a lock on the state itself. Whatever becomes
//     of the files beside it, no writer publishes anything but its own draft.
//   - Nothing of ours stays beside the state but its history.
//   - Locks are taken in one order: STATE.lock, the state, the claim, the draft.
//     The history's folder is locked before the claim or after it, so nobody keeps
//     that lock while waiting for another's claim.
//   - Other programs need not follow these rules. So what was read counts only if
//     the file is afterwards found as it was before.
package file
