// Package child runs the user's own programs: the COMMAND of pipe, and an editor.
package child

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/stateup/stateup/apply"
	"github.com/stateup/stateup/apply/store"
	"github.com/stateup/stateup/cmd/internal/signals"
)

// gracePeriod is how long a program gets to end after a signal, and how long its
// output may stay open once it has ended.
const gracePeriod = 2 * time.Second

// Filter is a program that turns its input into its output.
type Filter struct {
	Argv []string
	// Environment is added to our own.
	Environment []string
	Stderr      io.Writer
}

// Run runs the program without a shell, and returns its output if it succeeds.
// If a signal ends ctx, the program and all that it has started get that signal,
// and are killed if they linger.
func (f Filter) Run(ctx context.Context, input []byte) (string, error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	output := boundedOutput{onOverflow: stop}
	command := exec.CommandContext(ctx, f.Argv[0], f.Argv[1:]...)
	command.Env = append(os.Environ(), f.Environment...)
	command.Stdin = bytes.NewReader(input)
	command.Stdout = &output
	command.Stderr = f.Stderr
	command.WaitDelay = gracePeriod
	var started []*os.Process
	var graceEnds time.Time
	command.Cancel = func() error {
		signal := os.Kill
		if stopped, ok := errors.AsType[signals.Stopped](context.Cause(ctx)); ok {
			signal = stopped.Signal
		}
		started = descendants(command.Process.Pid) // while they are still its own
		graceEnds = time.Now().Add(gracePeriod)
		err := command.Process.Signal(signal)
		for _, process := range started {
			_ = process.Signal(signal) // it may have ended
		}
		return err
	}
	err := command.Run()
	killAt(graceEnds, started)
	if ctx.Err() != nil {
		return "", fmt.Errorf("%s: %w", f.Argv[0], context.Cause(ctx))
	}
	if err != nil {
		return "", describe(f.Argv[0], err)
	}
	return strings.Join(output.parts, ""), nil
}

// boundedOutput keeps output in parts, so that endless output is never copied.
type boundedOutput struct {
	parts      []string
	size       int
	onOverflow func(error)
}

func (b *boundedOutput) Write(data []byte) (int, error) {
	if len(data) > apply.MaxSize-b.size {
		err := fmt.Errorf("its output is %w", apply.ErrTooLarge)
		b.onOverflow(err)
		return 0, err
	}
	b.parts = append(b.parts, string(data))
	b.size += len(data)
	return len(data), nil
}

// describe words why a program did not succeed.
func describe(program string, err error) error {
	if _, ran := errors.AsType[*exec.ExitError](err); ran {
		return fmt.Errorf("%s failed (%w)", program, err)
	}
	if errors.Is(err, exec.ErrWaitDelay) {
		return fmt.Errorf("%s ended, but something that it started still holds its output open", program)
	}
	if notFound, ok := errors.AsType[*exec.Error](err); ok {
		err = notFound.Err
	}
	err = store.Failed("cannot run "+program, err)
	if strings.ContainsAny(program, " |") {
		return fmt.Errorf("%w; there is no shell, so give each word as an argument, or use sh -c", err)
	}
	return err
}
