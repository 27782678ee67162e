package cmd

import (
	"errors"
	"fmt"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/stateup/stateup/apply"
	"github.com/stateup/stateup/apply/store"
)

// The exit statuses. Scripts rely on 1 to 4 meaning that nothing was written.
const (
	exitDone = iota
	exitError
	exitUsage
	exitNo
	exitTimeout
	exitAfterCommit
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
	s.log.progress.stop()
	if s.store != nil {
		s.store.Close()
	}
	committed := s.guard.finish()
	status := statusOf(err)
	switch {
	case err == nil || errors.Is(err, errNo):
		return status
	case !s.started:
		status, err = exitUsage, fmt.Errorf("%w (see %s --help)", joinSuggestions(err), verb.CommandPath())
	case committed != "":
		status, err = exitAfterCommit, fmt.Errorf("%w; %s", err, committed)
	}
	// A reader that has seen enough, such as head, is no news.
	if !errors.Is(err, syscall.EPIPE) && (status != exitNo || !s.log.quiet) {
		s.log.error(err)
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
	if own, ok := errors.AsType[statusError](err); ok {
		return own.status
	}
	switch patch, _ := errors.AsType[*apply.PatchError](err); {
	case err == nil:
		return exitDone
	case patch != nil && patch.TestFailed:
		return exitNo
	case errors.Is(err, store.ErrTimeout):
		return exitTimeout
	}
	return exitError
}
