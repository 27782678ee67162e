package file

import (
	"bytes"
	"fmt"
	"time"
)

// creationSpan is the most by which a file's times can differ if it was created
// and at once touched: one tick of a slow kernel clock, and a little more.
const creationSpan = 15 * time.Millisecond

// loadState is load that refuses a file that once had content and is now blank.
// Taken for a new state, it would be replaced; and most often it is a program that
// has truncated it, and is about to write it.
func (f *stateFile) loadState(mayMap bool) error {
	if err := f.load(mayMap); err != nil {
		return err
	}
	if len(bytes.TrimLeft(f.bytes, " \t\r\n")) > 0 {
		return nil
	}
	born, known := birthTime(f.openFile)
	age := f.info.ModTime().Sub(born)
	if !known || age <= 0 {
		return nil
	}
	// touch sets the access time as well, which truncating does not. And a blank
	// that is not empty has been written, so there only the age can tell.
	mayBeNew := len(f.bytes) > 0 || !accessTime(f.info).Before(f.info.ModTime())
	if age > creationSpan || !mayBeNew {
		const advice = "if another program is writing it, try again; to start over, delete it or write {} to it"
		return fmt.Errorf("%s has been emptied, so it is not taken for a new state: %s", f.Name(), advice)
	}
	// The times leave a doubt. If a writer is at work, it will show itself soon.
	time.Sleep(min(timeGrain, timeGrain-time.Since(f.info.ModTime())))
	return f.checkStill()
}
