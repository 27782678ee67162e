package file

import (
	"context"
	"errors"
	"io/fs"
	"os"

	"github.com/stateup/stateup/apply/store"
)

// maxViews bounds the attempts of a reader of the history, whom writers can overtake.
const maxViews = 1000

func (s state) View(ctx context.Context, read func(store.Version) error) error {
	var policy retries
	for attempt := 1; ; attempt++ {
		again, err := policy.after(ctx, s.viewOnce(ctx, read))
		if again == nil {
			return err
		}
		if attempt == maxViews {
			return again.final()
		}
	}
}

func (s state) viewOnce(ctx context.Context, read func(store.Version) error) error {
	file, err := openState(s.name, os.O_RDONLY)
	if err != nil {
		return err
	}
	history := &record{stateName: s.name, checkState: func() error { return checkIs(s.name, file) }}
	defer history.close()
	if file == nil {
		return read(store.Version{Record: history})
	}
	defer file.close()
	err = file.guard(func() error {
		// A write that began a moment ago may still be going on, and would change a
		// mapping without changing the file's times again. It cannot change a copy.
		if err := file.loadState(ctx, !isFresh(file.info)); err != nil {
			return err
		}
		return read(file.version(history))
	})
	if err != nil {
		return err
	}
	return file.checkStill()
}

// checkIs fails unless the state at path is still that file, or for nil, still missing.
func checkIs(path string, file *stateFile) error {
	now, err := os.Stat(path)
	switch {
	case file == nil && errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return store.Failed("cannot look at "+path, err)
	case file == nil || err != nil || !os.SameFile(file.info, now):
		return &conflict{path, replaced}
	case differ(file.info, now):
		return &conflict{path, rewritten}
	}
	return nil
}
