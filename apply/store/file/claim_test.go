//go:build unix

package file_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stateup/stateup/apply/store"
	"github.com/stateup/stateup/apply/store/file"
)

// One creator has the claim and wants the history, and the other the reverse.
func TestCreatorsOfATrackedStateDoNotWaitForEachOther(t *testing.T) {
	const timeout = 10 * time.Second
	path := filepath.Join(t.TempDir(), "s.json")
	if err := os.Mkdir(path+".history", 0o700); err != nil {
		t.Fatal(err)
	}
	addTo := func(old store.Version) (store.Write, error) {
		_, err := old.Record.Parts()
		return store.Write{Pieces: [][]byte{old.Bytes, []byte("x")}}, err
	}
	hasHistory := make(chan struct{})
	noteHistory := sync.OnceFunc(func() { close(hasHistory) })
	otherErr := make(chan error, 1)
	startOther := sync.OnceFunc(func() {
		go func() {
			_, err := file.New(path).Update(t.Context(), timeout, func(old store.Version) (store.Write, error) {
				defer noteHistory()
				return addTo(old)
			})
			otherErr <- err
		}()
	})
	_, err := file.New(path).Update(store.Exclusive(t.Context()), timeout, func(old store.Version) (store.Write, error) {
		startOther()
		<-hasHistory
		return addTo(old)
	})
	if other := <-otherErr; err != nil || other != nil {
		t.Fatalf("the writers ended with %v and %v", err, other)
	}
	if text, err := os.ReadFile(path); string(text) != "xx" {
		t.Errorf("the state is %q (%v), want both writes", text, err)
	}
}

func TestWaitForACreatorNamesTheState(t *testing.T) {
	path := filepath.Join(t.TempDir(), "s.json")
	create := func(store.Version) (store.Write, error) { return store.Write{Pieces: [][]byte{[]byte("{}")}}, nil }
	_, err := file.New(path).Update(store.Exclusive(t.Context()), 0, func(store.Version) (store.Write, error) {
		_, err := file.New(path).Update(t.Context(), 0, create)
		return store.Write{}, err
	})
	if !errors.Is(err, store.ErrTimeout) || !strings.Contains(err.Error(), "the lock on "+path+":") {
		t.Errorf("got %v, want a timeout that names the state", err)
	}
}
