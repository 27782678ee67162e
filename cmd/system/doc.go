// Package system has only tests. They hold the released binary, with no test
// hooks in it, to its promise: an update that exited 0 is never lost or applied
// twice, statuses 1 to 4 changed nothing, and no reader sees half a write.
package system
