package cmd

import (
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"hash/fnv"
	"os"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/stateup/stateup/apply/store"
)

// heldVariable tells the COMMAND of pipe which states its callers have locked,
// as a list of "process:digest". Writing to one of them could only time out.
const heldVariable = "STATEUP_HELD"

// heldSetting returns the environment's entry for a program that runs while this
// process holds the lock of a state.
func heldSetting(stored store.State) string {
	entries := append(strings.Fields(os.Getenv(heldVariable)), fmt.Sprintf("%d:%s", os.Getpid(), digest(stored)))
	return heldVariable + "=" + strings.Join(entries, " ")
}

func digest(stored store.State) string {
	sum := fnv.New128a()
	sum.Write([]byte(stored.Identity()))
	return hex.EncodeToString(sum.Sum(nil))
}

// unlessHeld returns the state at l. Inside the COMMAND of a pipe that holds its
// lock, writing to it fails at once.
func unlessHeld(l location) store.State {
	entries := strings.Fields(os.Getenv(heldVariable))
	if len(entries) == 0 {
		return l.stored
	}
	return maybeHeld{State: l.stored, name: l.name, entries: entries}
}

type maybeHeld struct {
	store.State
	name    string
	entries []string
}

func (m maybeHeld) Update(ctx context.Context, timeout time.Duration, change store.Change) (store.Outcome, error) {
	if err := m.check(); err != nil {
		return store.NotWritten, err
	}
	return m.State.Update(ctx, timeout, change)
}

func (m maybeHeld) Delete(ctx context.Context, timeout time.Duration) (store.Outcome, error) {
	if err := m.check(); err != nil {
		return store.NotWritten, err
	}
	return m.State.Delete(ctx, timeout)
}

func (m maybeHeld) check() error {
	own := digest(m.State)
	for _, entry := range m.entries {
		holder, held, _ := strings.Cut(entry, ":")
		if held == own && isRunning(holder) {
			return fmt.Errorf("cannot write %s from inside the stateup pipe that holds its lock; print the new value instead", m.name)
		}
	}
	return nil
}

// isRunning is false for the pipe of a COMMAND that has left a program behind.
func isRunning(processID string) bool {
	id, err := strconv.Atoi(processID)
	if err != nil || id <= 0 {
		return false
	}
	process, err := os.FindProcess(id)
	return err == nil && !errors.Is(process.Signal(syscall.Signal(0)), os.ErrProcessDone)
}
