package cmd

import (
	"errors"
	"fmt"

	"github.com/stateup/stateup/apply"
	"github.com/stateup/stateup/apply/store"
	"github.com/stateup/stateup/apply/txn"
)

// commit is what every writing verb shares: it sends a request to the place that
// the flags name, and turns the result into text.
type commit struct {
	*session
	*commitOptions
	from, to location
	// request is what the flags ask for. The verb adds its documents.
	request txn.Request
	events  *events

	// receipt says what a result has committed, for an error that comes after it.
	receipt func(txn.Result) string
	// isOneCommand makes the first warning the error itself, and prints an answer.
	isOneCommand bool
	// isPop makes the answer what was popped, and "no" if there was nothing.
	isPop bool

	// Both are made when first needed, and kept: a pipe can be read only once.
	origin *txn.Source
	target *txn.Handle
}

func committedOnce(txn.Result) string { return "the update was committed" }

var errStrict = errors.New("--strict allows no warnings")

func (c *commit) printsState() bool { return c.to.kind == inStream && !c.dryRun }

// inPlace reports whether the result replaces the state that was read.
func (c *commit) inPlace() bool { return !c.output.given && c.from.kind != inStream }

// printsOnlyAnswer reports whether a verb's own answer has standard output to itself.
func (c *commit) printsOnlyAnswer() bool {
	return len(c.prints) == 0 && !c.request.Explain && !c.printsState()
}

// failOnFirstWarning is for the verbs that make one change.
func (c *commit) failOnFirstWarning() {
	c.isOneCommand = true
	c.request.Strict = true
	c.events.keepsWarnings = false
}

const (
	noDocumentsMessage = "there are no update documents in the input"
	noRecordsMessage   = "there are no records to apply in the input"
)

// noteIfEmpty returns the same documents, and warns if there are none. That may
// mean that the program which was to write them has failed.
func (c *commit) noteIfEmpty(batch apply.Batch, message string) apply.Batch {
	return func(yield func([]apply.Document, error) bool) {
		count := 0
		for documents, err := range batch {
			count += len(documents)
			if !yield(documents, err) || err != nil {
				return
			}
		}
		switch {
		case count > 0:
		case c.strict:
			yield(nil, fmt.Errorf("%s, and %w", message, errStrict))
		case !c.log.Quiet:
			c.events.keep(apply.Warning{Message: message})
		}
	}
}

// run is one whole call.
func (c *commit) run() error { return c.conclude(c.attempt()) }

// attempt is execute, for as long as --wait allows.
func (c *commit) attempt() (txn.Result, error) {
	if c.wait > 0 {
		return c.executePatiently()
	}
	return c.execute()
}

// execute applies and writes, but prints nothing.
func (c *commit) execute() (txn.Result, error) {
	commitsInPlace := c.inPlace() && !c.dryRun
	if !commitsInPlace {
		if _, err := c.openOrigin(); err != nil {
			return txn.Result{}, err
		}
	}
	if c.request.Computed {
		c.guard.BeginWrite() // a signal may find a program to stop, and a claim to give up
	}
	switch {
	case commitsInPlace:
		return c.guarded(c.openTarget().Commit(c.ctx(), c.request))
	case c.dryRun:
		return c.guarded(c.origin.Preview(c.ctx(), c.request))
	case c.printsState():
		return c.guarded(c.origin.Render(c.ctx(), c.request))
	}
	return c.guarded(c.openTarget().Replace(c.ctx(), c.origin, c.request))
}

func (c *commit) openTarget() *txn.Handle {
	if c.target == nil {
		c.target = c.handle(c.to)
	}
	return c.target
}

func (c *commit) openOrigin() (*txn.Source, error) {
	if c.origin != nil {
		return c.origin, nil
	}
	open := c.source
	if c.output.given {
		open = c.sourceToCopy
	}
	source, err := open(c.from)
	if err != nil {
		return nil, err
	}
	if c.inPlace() {
		source.MustExist = false // as for the commit that this stands in for
	}
	c.origin = source
	return source, nil
}

// guarded tells the guard how an attempt to commit ended.
func (c *commit) guarded(result txn.Result, err error) (txn.Result, error) {
	receipt := ""
	if err == nil || result.Outcome == store.Written {
		receipt = c.receipt(result)
	}
	c.endWrite(result.Outcome, receipt)
	return result, err
}

// conclude prints a result, and returns the call's error.
func (c *commit) conclude(result txn.Result, err error) error {
	defer c.events.Reset()
	if _, isStrict := errors.AsType[*txn.StrictError](err); isStrict && !c.isOneCommand {
		// The warnings are the reason, so they are shown.
		if err := c.events.print(); err != nil {
			return err
		}
	}
	if err != nil {
		return c.wordFailure(err, ", so nothing was written")
	}
	if err := c.report(result); err != nil {
		return err
	}
	if result.AllSkipped() && !c.skipOK {
		return errNo
	}
	return nil
}

// wordFailure words the error of a document that failed for a warning.
func (c *commit) wordFailure(err error, consequence string) error {
	strict, isStrict := errors.AsType[*txn.StrictError](err)
	switch {
	case !isStrict:
		return err
	case c.isPop && strict.NothingToPop:
		return errNo
	case c.isOneCommand:
		return err
	case c.log.Quiet: // the error is all that will be seen
		return fmt.Errorf("%w, and %w", err, errStrict)
	}
	return fmt.Errorf("%w%s", errStrict, consequence)
}

// report prints the new state if it goes to standard output, then the warnings,
// the explanation and the values asked for.
func (c *commit) report(result txn.Result) error {
	c.log.StopProgress()
	for _, piece := range result.Text {
		if err := c.print(piece); err != nil {
			return err
		}
	}
	if err := c.events.print(); err != nil {
		return err
	}
	if len(c.prints) > 0 {
		return c.printValues(result.Values, c.raw)
	}
	if !c.isOneCommand || !c.printsOnlyAnswer() {
		return nil
	}
	var answer apply.Value
	if c.isPop {
		answer = result.Popped
	} else if len(result.Values) > 0 {
		answer = result.Values[0]
	}
	if !answer.Exists() {
		return nil
	}
	return c.printValues([]apply.Value{answer}, c.raw)
}
