package txn

import (
	"context"
	"errors"
	"fmt"

	"github.com/stateup/stateup/apply"
	"github.com/stateup/stateup/apply/history"
	"github.com/stateup/stateup/apply/store"
)

// UndoRequest is which updates to take out of a tracked state.
type UndoRequest struct {
	history.Choice
	// Force goes ahead even if later updates would not do what their callers were told.
	Force bool
	// OwnLabel is what the undo itself is recorded under.
	OwnLabel string
}

// UndoResult is what came of an undo. It owns all of its data. Beside
// [ErrConflict], it has the conflicts.
type UndoResult struct {
	Outcome store.Outcome
	Updates history.Ranges
	Changes []apply.Change
	// Conflicts are the first few, and Conflicting counts them all.
	Conflicts   []history.Conflict
	Conflicting int
}

// ErrConflict refuses an undo that would break what callers were told.
var ErrConflict = errors.New("later updates depend on what would be undone")

// Undo makes the state what it would be had the chosen updates never been sent.
// That is a commit like any other, and can be undone in turn.
func (h *Handle) Undo(ctx context.Context, request UndoRequest) (UndoResult, error) {
	var undone UndoResult
	result, err := h.update(ctx, Request{}, func(old store.Version, result *Result) (store.Write, error) {
		state, document, err := h.planUndo(old, request, &undone)
		if err != nil {
			return store.Write{}, err
		}
		commit := Request{Documents: List(document), Label: request.OwnLabel, undoes: undone.Updates}
		return h.commitRun(old, newRun(&h.Source, commit, state, old.Bytes, result))
	})
	undone.Outcome = result.Outcome
	return undone, err
}

// PreviewUndo tells what Undo would do.
func (s *Source) PreviewUndo(ctx context.Context, request UndoRequest) (UndoResult, error) {
	var undone UndoResult
	err := s.viewer.View(ctx, func(version store.Version) error {
		_, _, err := s.planUndo(version, request, &undone)
		return err
	})
	return undone, err
}

// planUndo returns the open state, and the document that undoes the updates in it.
func (s *Source) planUndo(version store.Version, request UndoRequest, result *UndoResult) (*apply.State, apply.Document, error) {
	*result = UndoResult{}
	now := s.Clock()
	past, err := s.openPast(version, now)
	if err != nil {
		return nil, apply.Document{}, err
	}
	state, err := s.open(version.Bytes, now)
	if err != nil {
		return nil, apply.Document{}, fmt.Errorf("to get a broken state back, write {} to it and undo that: %w", err)
	}
	undoing, err := past.Undo(request.Choice, state)
	if err != nil {
		return nil, apply.Document{}, s.about(err)
	}
	result.Updates, result.Conflicts, result.Conflicting = undoing.Updates, undoing.Conflicts, undoing.Conflicting
	if undoing.Conflicting > 0 && !request.Force {
		return nil, apply.Document{}, ErrConflict
	}
	result.Changes = undoing.Difference.Changes
	return state, undoing.Difference.Document(), nil
}
