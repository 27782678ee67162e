// Package history records the updates to a tracked state, and replays them.
// docs/history.md gives the stored format.
//
// The record is a row of segments. Each is a snapshot of the state, and the
// commits that followed it. A [Recorder] adds to the newest; a [Past] reads them.
//
// What must remain true:
//
//   - The record holds updates, not what they did. Whatever is shown of the past
//     comes from a replay through package apply, at the recorded times.
//   - A commit counts if it is marked as done, or else if the state is what it
//     made. Readers and writers decide that in one place, findEnd.
//   - A commit to a tracked state reads a fixed amount of the record, however long
//     that is, unless a crash came before it or old segments have to go.
//   - Damage is reported, never skipped. Only an unfinished end is cleared.
package history
