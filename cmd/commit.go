package cmd

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/stateup/stateup/apply"
	"github.com/stateup/stateup/apply/store"
)

// commit takes checked documents through the one flow that every writing verb
// shares: lock, read the state, apply, write, unlock, report.
type commit struct {
	*session
	*commitOptions
	from, to    location
	layout      apply.Layout
	explainPath apply.Path // nil for no explanation
	printPaths  []apply.Path

	// answer, if set, picks a value to print when nothing else uses standard output.
	answer func(*apply.State, apply.Report) apply.Value
	// judge decides whether a report lets the commit go ahead.
	judge func(apply.Report) error
	// receipt says what has been written, for an error that comes after it.
	receipt string
	// stateSize is the length of the state that was read last.
	stateSize int
}

// outcome is what to report once the lock is released. It aliases nothing.
type outcome struct {
	apply.Report
	printed [][]byte
}

func (c *commit) printsState() bool { return c.to.isStream() && !c.dryRun }

// inPlace reports whether the result replaces the state that was read.
func (c *commit) inPlace() bool { return c.output == nil && !c.from.isStream() }

// execute applies and writes, but reports nothing.
func (c *commit) execute(documents []apply.Document) (result outcome, err error) {
	if c.inPlace() && !c.dryRun {
		err = c.write(func(old []byte) ([][]byte, error) { return c.transform(old, documents, &result) })
		return result, err
	}
	c.from.missingIsEmpty = c.from.missingIsEmpty || c.inPlace()
	err = c.viewBytes(c.from, func(source []byte) error {
		if c.dryRun || c.to.isStream() {
			text, err := c.transform(source, documents, &result)
			return cmp.Or(err, c.print(text...))
		}
		return c.write(func(old []byte) ([][]byte, error) {
			if !c.from.readsOnce() && c.from.state.Identity() == c.to.state.Identity() {
				source = old
			}
			return c.transform(source, documents, &result)
		})
	})
	return result, err
}

// write runs a change on the destination, and keeps the guard told.
func (c *commit) write(change func(old []byte) ([][]byte, error)) error {
	c.log.showProgress("waiting for the lock on " + c.to.name)
	writing := false
	stored, err := c.to.state.Update(c.guard.ctx, c.lockTimeout, func(old store.Version) (store.Write, error) {
		pieces, err := change(old.Bytes)
		if pieces != nil && !writing {
			c.guard.catch()
			c.guard.writing.Lock()
			writing = true
		}
		c.log.showProgress("writing " + c.to.name)
		return store.Write{Pieces: pieces}, err
	})
	written := stored != store.NotWritten
	c.log.progress.stop()
	if !writing {
		c.guard.writing.Lock()
	}
	defer c.guard.writing.Unlock()
	switch {
	case written && err != nil:
		c.guard.committed = strings.TrimSuffix("check the state before you try again; "+c.guard.committed, "; ")
	case written || err == nil && c.guard.committed != "":
		c.guard.committed = cmp.Or(c.receipt, "the update was committed")
	}
	if written {
		c.guard.catchBrokenPipe()
	}
	return err
}

// transform is the pure step. It returns nil if there is nothing to write.
func (c *commit) transform(old []byte, documents []apply.Document, result *outcome) (apply.Text, error) {
	*result, c.stateSize = outcome{}, len(old)
	c.log.showProgress("reading " + c.from.name)
	state, err := apply.Open(c.from.name, old, c.now())
	if err != nil {
		return nil, err
	}
	printed := make([][]byte, len(c.prints))
	capture := func(old bool) (err error) {
		for i, request := range c.prints {
			if request.old == old && err == nil {
				printed[i], err = c.formatCopy(state.Get(c.printPaths[i]), c.raw)
			}
		}
		return err
	}
	if err := capture(true); err != nil {
		return nil, err
	}
	result.Report, err = state.Apply(documents, apply.Options{Explain: c.explainPath, Progress: c.progressOf(len(documents))})
	if err := cmp.Or(err, c.judge(result.Report), capture(false)); err != nil {
		return nil, err
	}
	if c.answer != nil && len(c.prints) == 0 && c.explainPath == nil && !c.printsState() {
		if value := c.answer(state, result.Report); value.Exists() {
			line, err := c.formatCopy(value, c.raw)
			if printed = append(printed, line); err != nil {
				return nil, err
			}
		}
	}
	result.printed = printed
	unchanged := old != nil && !state.Changed() && c.layout == apply.Layout{}
	if c.dryRun || c.inPlace() && (unchanged || c.refused(result.Report)) {
		return nil, nil
	}
	return state.Render(c.layout)
}

func (c *commit) progressOf(total int) func(done int) {
	if c.log.progress == nil {
		return nil
	}
	return func(done int) { c.log.showProgress(fmt.Sprintf("applying update %d of %d", done+1, total)) }
}

// refused reports whether the answer is "no".
func (c *commit) refused(report apply.Report) bool {
	return report.Skipped > 0 && report.Applied == 0 && !c.skipOK
}

// report prints the warnings, the explanation and the values asked for.
func (c *commit) report(result outcome) error {
	explanation := c.stdout
	if c.printsState() || len(c.prints) > 0 {
		explanation = c.log.out
	}
	return cmp.Or(c.log.warn(result.Warnings...), c.printChanges(explanation, result.Changes), c.print(result.printed...))
}

// run is one whole call.
func (c *commit) run(documents []apply.Document) error {
	result, err := c.execute(documents)
	if err != nil {
		if errors.Is(err, errStrict) { // the warnings are the reason
			return cmp.Or(c.report(result), err)
		}
		return err
	}
	if err := c.report(result); err != nil || !c.refused(result.Report) {
		return err
	}
	return errNo
}
