package file

import (
	"bytes"
	"context"
	"fmt"
	"time"

	"github.com/stateup/stateup/apply/store"
)

// creationSpan is the most by which a file's times can differ if it was created
// and at once touched: one tick of a slow kernel clock, and a little more.
const creationSpan = 15 * time.Millisecond

// loadState is load that refuses a file that once had content and is now blank.
// Taken for a new state, it would be replaced; and most often it is a program that
// has truncated it, and is about to write it.
func (f *stateFile) loadState(ctx context.Context, mayMap bool) error {
	// So soon after a file's birth, only this tells truncating from touch, which sets
	// the access time as well. Reading would too, so it comes first.
	if f.info.Size() == 0 && accessTime(f.info).Before(f.info.ModTime()) {
		if age := f.ageAtLastWrite(); age > 0 && age <= creationSpan {
			return f.refuseEmptied(ctx)
		}
	}
	if err := f.load(mayMap); err != nil {
		return err
	}
	if len(bytes.TrimLeft(f.bytes, " \t\r\n")) > 0 {
		return nil
	}
	age := f.ageAtLastWrite()
	if age > creationSpan {
		return f.refuseEmptied(ctx)
	}
	if age > 0 { // the times leave a doubt; if a writer is at work, it will soon show
		time.Sleep(min(timeGrain, timeGrain-time.Since(f.info.ModTime())))
	}
	return f.checkStill()
}

// ageAtLastWrite is 0 where the system keeps no birth time.
func (f *stateFile) ageAtLastWrite() time.Duration {
	born, known := birthTime(f.openFile)
	if !known {
		return 0
	}
	return f.info.ModTime().Sub(born)
}

func (f *stateFile) refuseEmptied(ctx context.Context) error {
	if store.AllowsEmptied(ctx) {
		return nil
	}
	const advice = "if another program is writing it, try again; to start over, delete it or write {} to it"
	return fmt.Errorf("%s has been emptied, so it is not taken for a new state: %s", f.Name(), advice)
}
