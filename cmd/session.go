package cmd

import (
	"context"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/stateup/stateup/apply"
	"github.com/stateup/stateup/apply/history"
	"github.com/stateup/stateup/apply/store"
	"github.com/stateup/stateup/apply/txn"
	"github.com/stateup/stateup/cmd/internal/signals"
	"github.com/stateup/stateup/cmd/internal/terminal"
)

// session is one run: its streams, the flags of every verb, and how far it got.
type session struct {
	stdin  io.Reader
	stdout io.Writer
	log    *terminal.Log
	guard  *signals.Guard

	variables       apply.Variables
	clock           func() time.Time
	clockIsFixed    bool
	at              *history.When // nil unless --at was given
	lockTimeout     time.Duration
	lockTimeoutFlag *pflag.Flag
	storeLocation   string
	store           store.Store // once a name was used
	started         bool
	isCompleting    bool // a shell waits for the answer
}

func newSession(stdin io.Reader, stdout, stderr io.Writer) *session {
	log := terminal.NewLog(stderr)
	return &session{
		stdin:       stdin,
		stdout:      stdout,
		log:         log,
		guard:       signals.NewGuard(log),
		variables:   apply.Variables{},
		clock:       time.Now,
		lockTimeout: txn.DefaultLockTimeout,
	}
}

func (s *session) addFlags(root *cobra.Command) {
	flags := root.PersistentFlags()
	flags.Var(parsed{kind: "TIME", set: s.setNow}, "now", "fix the clock at this RFC 3339 time (or set STATEUP_NOW)")
	s.lockTimeoutFlag = flags.VarPF(durationFlag(&s.lockTimeout, "60s"), "lock-timeout", "", "how long to wait for other writers, or for the server; 0 tries once")
	flags.Var(parsed{kind: "WHERE", set: s.setStore}, "store", "where @names live: a directory, or a redis://, rediss:// or unix:// URL (or set STATEUP_STORE)")
	flags.BoolVarP(&s.log.Quiet, "quiet", "q", false, "print no warnings")
	addChoice(root, flags, "log", "the form of warnings and errors", "text", []string{"text", "json"}, func(i int) { s.log.AsJSON = i == 1 })
}

func (s *session) setStore(location string) error {
	if location == "" {
		return errUnsetVariable
	}
	s.storeLocation = location
	return nil
}

func (s *session) setNow(text string) error {
	now, err := apply.ParseTime(text)
	if err != nil {
		return err
	}
	s.clock = func() time.Time { return now }
	s.clockIsFixed = true
	return nil
}

// start runs once the flags are parsed. The environment fills in for those not given.
func (s *session) start() error {
	s.started = true
	if s.storeLocation == "" {
		s.storeLocation = os.Getenv("STATEUP_STORE")
	}
	if text := os.Getenv("STATEUP_NOW"); text != "" && !s.clockIsFixed {
		if err := s.setNow(text); err != nil {
			return usageError("STATEUP_NOW: %w", err)
		}
	}
	return nil
}

// ctx ends when a signal calls the work off.
func (s *session) ctx() context.Context { return s.guard.Context() }

// onProgress keeps the guard and the terminal told of what a call is doing.
func (s *session) onProgress(progress txn.Progress) {
	if progress.Size >= largeState {
		useHugePages()
	}
	if progress.Stage == txn.Writing {
		s.guard.BeginWrite()
	}
	if !s.log.ShowsProgress() {
		return
	}
	switch progress.Stage {
	case txn.Locking:
		s.log.ShowProgress("waiting for the lock on " + progress.Name)
	case txn.Reading:
		s.log.ShowProgress("reading " + progress.Name)
	case txn.Replaying:
		s.log.ShowProgress("replaying the history of " + progress.Name)
	case txn.Applying:
		s.log.ShowProgress(fmt.Sprintf("applying update %d", progress.Documents+1))
	case txn.Writing:
		s.log.ShowProgress("writing " + progress.Name)
	}
}

// endWrite follows every attempt to write. receipt says what it has committed, if it succeeded.
func (s *session) endWrite(outcome store.Outcome, receipt string) {
	s.log.StopProgress()
	s.guard.EndWrite(outcome, receipt)
}

// print writes data to standard output.
func (s *session) print(data []byte) error {
	s.log.StopProgress()
	if len(data) == 0 {
		return nil
	}
	_, err := s.stdout.Write(data)
	return store.Failed("cannot print", err)
}
