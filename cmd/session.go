package cmd

import (
	"cmp"
	"errors"
	"io"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/stateup/stateup/apply"
	"github.com/stateup/stateup/apply/store"
)

// session is one run: its streams, the flags of every verb, and how far it got.
type session struct {
	stdin  io.Reader
	stdout io.Writer
	log    *logger
	guard  *guard

	collectAsUsual func()

	variables     apply.Variables
	fixedNow      *time.Time
	lockTimeout   time.Duration
	storeLocation string
	store         store.Store // once a name was used
	started       bool
}

func newSession(stdin io.Reader, stdout, stderr io.Writer) *session {
	log := &logger{out: stderr}
	return &session{stdin: stdin, stdout: stdout, log: log, guard: newGuard(log), variables: apply.Variables{}, lockTimeout: time.Minute}
}

func (s *session) addFlags(root *cobra.Command) {
	flags := root.PersistentFlags()
	flags.Var(parsed{kind: "TIME", set: s.setNow}, "now", "fix the clock at this RFC 3339 time (or set STATEUP_NOW)")
	flags.Var(parsed{"DURATION", "60s", s.setLockTimeout}, "lock-timeout", "how long to wait for other writers; 0 tries once")
	flags.Var(parsed{kind: "WHERE", set: s.setStore}, "store", "where @names live: a directory, or a redis://, rediss:// or unix:// URL (or set STATEUP_STORE)")
	flags.BoolVarP(&s.log.quiet, "quiet", "q", false, "print no warnings")
	addChoice(root, flags, "log", "the form of warnings and errors", []string{"text", "json"}, func(i int) { s.log.asJSON = i == 1 })
}

func (s *session) setStore(location string) error {
	if s.storeLocation = location; location == "" {
		return errors.New("it is empty; is a shell variable unset?")
	}
	return nil
}

func (s *session) setNow(text string) error {
	now, err := apply.ParseTime(text)
	s.fixedNow = &now
	return err
}

func (s *session) setLockTimeout(text string) (err error) {
	if text != "" && text[len(text)-1] <= '9' {
		text += "s" // as flock -w takes it
	}
	if s.lockTimeout, err = apply.ParseDuration(text); s.lockTimeout < 0 {
		return errors.New("it cannot be negative")
	}
	return err
}

// start runs once the flags are parsed.
func (s *session) start() error {
	s.started = true
	s.storeLocation = cmp.Or(s.storeLocation, os.Getenv("STATEUP_STORE"))
	if text := os.Getenv("STATEUP_NOW"); text != "" && s.fixedNow == nil {
		if err := s.setNow(text); err != nil {
			return usageError("STATEUP_NOW: %w", err)
		}
	}
	return nil
}

func (s *session) now() time.Time {
	if s.fixedNow != nil {
		return *s.fixedNow
	}
	return time.Now()
}

// print writes data to standard output.
func (s *session) print(pieces ...[]byte) error {
	s.log.progress.stop()
	for _, piece := range pieces {
		if _, err := s.stdout.Write(piece); err != nil {
			return store.Failed("cannot print", err)
		}
	}
	return nil
}
