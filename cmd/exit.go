package cmd

import (
	"errors"
	"fmt"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/stateup/stateup/apply"
	"github.com/stateup/stateup/apply/store"
	"github.com/stateup/stateup/cmd/internal/signals"
)

// The exit statuses. Scripts rely on 1 to 4 meaning that nothing was written.
const (
	exitDone = iota
	exitError
	exitUsage
	exitNo
	exitTimeout
	exitAfterCommit = signals.ExitAfterCommit
)

// statusError is an error that has its own exit status.
type statusError struct {
	error
	status int
}

func (e statusError) Unwrap() error { return e.error }

func usageError(format string, args ...any) error {
	return statusError{fmt.Errorf(format, args...), exitUsage}
}

// errNo is the answer "no", which needs no message.
var errNo = statusError{errors.New("no"), exitNo}

// finish turns the outcome of a run into a message and an exit status.
func (s *session) finish(verb *cobra.Command, err error) int {
	s.log.StopProgress()
	if s.store != nil {
		s.store.Close()
	}
	commits := s.guard.Finish()
	status := statusOf(err)
	switch {
	case err == nil || errors.Is(err, errNo):
		return status
	case !s.started:
		status = exitUsage
		err = fmt.Errorf("%w (see %s --help)", joinSuggestions(err), verb.CommandPath())
	case commits.Outcome != store.NotWritten:
		status = exitAfterCommit
		err = commits.Explain(err)
	}
	// A reader that has seen enough, such as head, is no news.
	isNews := !errors.Is(err, syscall.EPIPE)
	isSilenced := status == exitNo && s.log.Quiet
	if isNews && !isSilenced {
		s.log.Error(err)
	}
	return status
}

// joinSuggestions brings the verbs that cobra suggests, a line each, into its message.
func joinSuggestions(err error) error {
	message, suggestions, found := strings.Cut(err.Error(), "\n\nDid you mean this?\n")
	if !found {
		return err
	}
	return fmt.Errorf("%s; did you mean %s?", message, strings.Join(strings.Fields(suggestions), " or "))
}

func statusOf(err error) int {
	if err == nil {
		return exitDone
	}
	if own, ok := errors.AsType[statusError](err); ok {
		return own.status
	}
	if patch, ok := errors.AsType[*apply.PatchError](err); ok && patch.TestFailed {
		return exitNo
	}
	if errors.Is(err, store.ErrTimeout) {
		return exitTimeout
	}
	return exitError
}
