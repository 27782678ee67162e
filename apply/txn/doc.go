// Package txn makes one commit to a stored state, or one read of it, under the
// same rules as the stateup command: lock, read, apply, write, unlock.
//
// A [Handle] changes a state and a [Source] only reads one. Both take a [Request]
// and return a [Result].
//
// What must remain true:
//
//   - A Result aliases nothing. The stored bytes may be a mapped file, which is
//     gone when the store's call returns, so all that leaves is copied.
//   - A store may run the work again, and only the last run counts. So each run
//     starts afresh, and shows nothing to the outside but through a [Listener].
//   - A state that an error has left half changed is never written or kept.
package txn
