package txn

import (
	"bytes"
	"context"
	"fmt"
	"io/fs"
	"time"

	"github.com/stateup/stateup/apply"
	"github.com/stateup/stateup/apply/internal/syntax"
	"github.com/stateup/stateup/apply/store"
)

// Viewer lends the bytes of a state, as [store.State.View] does.
type Viewer interface {
	View(ctx context.Context, read func(store.Version) error) error
}

// Bytes is a state that is already in memory.
type Bytes []byte

// View implements Viewer.
func (b Bytes) View(_ context.Context, read func(store.Version) error) error {
	return read(store.Version{Bytes: b, Exists: true})
}

// Source is a state to read, which takes no lock. It is not safe for concurrent use.
type Source struct {
	// Name is how messages name the state.
	Name string
	// Clock gives the time of each read or commit.
	Clock func() time.Time
	// MustExist makes reading a missing state an error; otherwise it is {}.
	MustExist bool
	// RefuseBlank makes reading a blank state an error; otherwise it is {}.
	RefuseBlank bool
	// OnProgress is told of each stage as it starts.
	OnProgress func(Progress)

	viewer Viewer
	// nextDeadline is when the state, as last read, changes by itself; zero if never.
	nextDeadline time.Time
	// heldText is whether the state, as last read, was there and not blank.
	heldText bool
}

// Progress is how far a call has got.
type Progress struct {
	Stage Stage
	// Name is the state's.
	Name string
	// Size is the state's in bytes, when Reading.
	Size int
	// Documents is how many have been applied.
	Documents int
}

// Stage is one step of a call.
type Stage int

// The stages, in order. Nothing stored has changed before Writing.
const (
	Locking Stage = iota
	Reading
	Replaying // a tracked state's history
	Applying
	Writing
)

// NewSource returns the state that viewer lends, on the system's clock.
func NewSource(name string, viewer Viewer) *Source {
	return &Source{Name: name, Clock: time.Now, OnProgress: func(Progress) {}, viewer: viewer}
}

// Get returns a copy of the value at path, which may be missing.
func (s *Source) Get(ctx context.Context, path apply.Path) (apply.Value, error) {
	var value apply.Value
	err := s.View(ctx, func(state *apply.State) error {
		value = state.Get(path).Copy()
		return nil
	})
	return value, err
}

// View lends the open state to read, and returns its error as it is. The state
// and its values are valid only until read returns. If another program changes
// the file meanwhile, read runs again or View fails; so read copies out what it
// needs, and prints nothing.
func (s *Source) View(ctx context.Context, read func(*apply.State) error) error {
	return s.viewBytes(ctx, func(version store.Version) error {
		state, err := s.open(version.Bytes, s.Clock())
		if err != nil {
			return err
		}
		return read(state)
	})
}

// Preview tells what the request would do, and keeps nothing of the new state.
func (s *Source) Preview(ctx context.Context, request Request) (Result, error) {
	return s.runCopy(ctx, request, func(*run, []byte) error { return nil })
}

// Render returns the new state in Result.Text, whether or not anything changed.
func (s *Source) Render(ctx context.Context, request Request) (Result, error) {
	return s.runCopy(ctx, request, func(r *run, lent []byte) error {
		text, err := r.state.Render(request.Layout)
		r.result.Text = detach(text, lent)
		return err
	})
}

// detach replaces each piece of text that is a slice of lent by a copy.
func detach(text apply.Text, lent []byte) apply.Text {
	for i, piece := range text {
		if _, isLent := syntax.OffsetIn(syntax.AsString(lent), syntax.AsString(piece)); isLent {
			text[i] = bytes.Clone(piece)
		}
	}
	return text
}

// runCopy runs the request on the state in memory, and then calls finish.
func (s *Source) runCopy(ctx context.Context, request Request, finish func(r *run, lent []byte) error) (Result, error) {
	var result Result
	err := s.viewBytes(ctx, func(version store.Version) error {
		result = Result{FoundSize: len(version.Bytes)}
		state, err := s.open(version.Bytes, s.Clock())
		if err != nil {
			return err
		}
		r := newRun(s, request, state, version.Bytes, &result)
		if err := r.execute(); err != nil {
			return err
		}
		return finish(r, version.Bytes)
	})
	return result, err
}

func (s *Source) viewBytes(ctx context.Context, read func(store.Version) error) error {
	var readErr error
	err := s.viewer.View(ctx, func(version store.Version) error {
		readErr = s.check(version)
		if readErr == nil {
			readErr = read(version)
		}
		return readErr
	})
	if err != nil && err != readErr { //nolint:errorlint // the store returns that very error, or one of its own
		return &UnreadableError{err}
	}
	return err
}

func (s *Source) check(version store.Version) error {
	if s.MustExist && !version.Exists {
		return missingError(s.Name)
	}
	isBlank := version.Exists && startsBlank(version.Bytes) && apply.IsBlank(version.Bytes)
	if isBlank && s.heldText { // a file's times cannot always tell this from one that is new
		return &UnreadableError{fmt.Errorf("%s has been emptied since it was last read", s.Name)}
	}
	s.heldText = version.Exists && !isBlank
	if isBlank && s.RefuseBlank {
		return fmt.Errorf("the state in %s is empty; did the command that writes it fail? For an empty state, pass {}", s.Name)
	}
	return nil
}

// startsBlank spares a large state with a byte order mark from being decoded twice.
func startsBlank(data []byte) bool { return apply.IsBlank(data[:min(len(data), 1<<10)]) }

func (s *Source) open(data []byte, now time.Time) (*apply.State, error) {
	s.OnProgress(Progress{Stage: Reading, Name: s.Name, Size: len(data)})
	state, err := apply.Open(s.Name, data, now)
	if err != nil {
		return nil, &UnreadableError{err}
	}
	s.nextDeadline, _ = state.NextDeadline()
	return state, nil
}

// missingError is fs.ErrNotExist for the state of this name.
type missingError string

func (name missingError) Error() string {
	return "cannot open " + string(name) + ": no such file or directory"
}

func (missingError) Unwrap() error { return fs.ErrNotExist }
