package txn

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/stateup/stateup/apply"
	"github.com/stateup/stateup/apply/history"
	"github.com/stateup/stateup/apply/store"
)

// Track makes every commit from now on go into the state's history, which may take
// keep bytes; or pass [history.KeepAsItIs]. A missing state is created.
func (h *Handle) Track(ctx context.Context, keep int64) (store.Outcome, error) {
	result, err := h.update(ctx, Request{}, func(old store.Version, _ *Result) (store.Write, error) {
		now := h.Clock()
		if _, err := h.open(old.Bytes, now); err != nil { // a replay could not start from it
			return store.Write{}, err
		}
		write, err := history.Track(old, keep, now)
		return write, h.about(err)
	})
	return result.Outcome, err
}

// StopTracking deletes the state's history. If it has none, the outcome is NotWritten.
func (h *Handle) StopTracking(ctx context.Context) (store.Outcome, error) {
	result, err := h.update(store.AllowEmptied(ctx), Request{}, func(old store.Version, _ *Result) (store.Write, error) {
		write, err := history.Stop(old)
		if err == nil && write.Record.IsEmpty() {
			err = h.check(old)
		}
		return write, err
	})
	return result.Outcome, err
}

// about names the state in an error from package history.
func (s *Source) about(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", s.Name, err)
}

// beginRecording returns nil, and no error, if the state is not tracked.
func (s *Source) beginRecording(old store.Version, now time.Time) (*history.Recorder, error) {
	recorder, err := history.Begin(old, now)
	if errors.Is(err, history.ErrUntracked) {
		return nil, nil
	}
	return recorder, s.about(err)
}

// recordReplacement records a whole new text as the difference that it makes.
func (s *Source) recordReplacement(old store.Version, text apply.Text, label string) (store.RecordWrite, error) {
	now := s.Clock()
	recorder, err := s.beginRecording(old, now)
	if recorder == nil {
		return store.RecordWrite{}, err
	}
	difference, err := differenceOf(old.Bytes, text.Bytes(), now)
	if err != nil { // what was there is no state; the next commit takes a snapshot
		return store.RecordWrite{}, nil //nolint:nilerr
	}
	recorder.Add([]apply.Document{difference.Document()}, history.Origin{Label: label, IsComputed: true})
	record, err := recorder.Finish(text, apply.Layout{})
	return record, s.about(err)
}

func differenceOf(oldText, newText []byte, now time.Time) (apply.Difference, error) {
	from, err := apply.Open("", oldText, now)
	if err != nil {
		return apply.Difference{}, err
	}
	to, err := apply.Open("", newText, now)
	if err != nil {
		return apply.Difference{}, err
	}
	return apply.Diff(from, to)
}

// viewPast lends the state's history to read. A state that has been deleted or emptied may still have one.
func (s *Source) viewPast(ctx context.Context, read func(*history.Past) error) error {
	return s.viewer.View(store.AllowEmptied(ctx), func(version store.Version) error {
		past, err := s.openPast(version, s.Clock())
		if err != nil {
			return err
		}
		return s.about(read(past))
	})
}

func (s *Source) openPast(version store.Version, now time.Time) (*history.Past, error) {
	s.OnProgress(Progress{Stage: Replaying, Name: s.Name})
	past, err := history.Open(version, now)
	if errors.Is(err, history.ErrUntracked) && s.MustExist && !version.Exists {
		return nil, missingError(s.Name)
	}
	return past, s.about(err)
}

// At returns a tracked state as it was, with its clock stopped at that time.
func (s *Source) At(ctx context.Context, when history.When) (*Source, error) {
	var text []byte
	var then time.Time
	err := s.viewPast(ctx, func(past *history.Past) (err error) {
		text, then, err = past.StateAt(when)
		return err
	})
	if err != nil {
		return nil, err
	}
	source := NewSource(s.Name, Bytes(text))
	source.Clock = func() time.Time { return then }
	source.OnProgress = s.OnProgress
	return source, nil
}

// LogListener takes the events of a state's past. They are provisional until the
// call returns, so it must not show them to anyone before.
type LogListener interface {
	// Reset forgets all events. Each reading of the history starts with it.
	Reset()
	Event(history.Event)
}

// Log tells the listener what has happened to a tracked state, oldest first.
func (s *Source) Log(ctx context.Context, query history.Query, listener LogListener) error {
	return s.viewPast(ctx, func(past *history.Past) error {
		listener.Reset()
		return past.Log(query, listener.Event)
	})
}
