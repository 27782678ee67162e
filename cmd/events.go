package cmd

import (
	"io"

	"github.com/stateup/stateup/apply"
	"github.com/stateup/stateup/apply/store"
	"github.com/stateup/stateup/cmd/internal/spool"
	"github.com/stateup/stateup/cmd/internal/terminal"
)

// events holds the text of a request's warnings and changes until its outcome
// is known. It is a [txn.Listener].
type events struct {
	log *terminal.Log
	// keepsWarnings is false where nobody will see them.
	keepsWarnings bool
	warningLine   func(apply.Warning) string
	warnings      spool.Spool

	explanation io.Writer
	painter     terminal.Painter
	changes     spool.Spool
}

func newEvents(log *terminal.Log, explanation io.Writer) *events {
	return &events{
		log:           log,
		keepsWarnings: !log.Quiet,
		warningLine:   log.WarningLine,
		explanation:   explanation,
		painter:       terminal.PainterFor(explanation),
	}
}

func (e *events) Reset() {
	e.warnings.Reset()
	e.changes.Reset()
}

func (e *events) Warning(warning apply.Warning) {
	if e.keepsWarnings {
		e.keep(warning)
	}
}

func (e *events) keep(warning apply.Warning) { e.warnings.Add(e.warningLine(warning)) }

func (e *events) Change(change apply.Change) { e.changes.Add(changeLine(change, e.painter)) }

func (e *events) Flush() error {
	if err := e.warnings.Err(); err != nil {
		return err
	}
	return e.changes.Err()
}

// print prints the warnings, and then the changes.
func (e *events) print() error {
	if err := e.printSpool(e.log.Out, &e.warnings); err != nil {
		return err
	}
	return e.printChanges()
}

func (e *events) printChanges() error { return e.printSpool(e.explanation, &e.changes) }

func (e *events) printSpool(to io.Writer, text *spool.Spool) error {
	if err := text.Err(); err != nil || text.IsEmpty() {
		return err
	}
	e.log.StopProgress()
	_, err := io.Copy(to, text.Reader())
	return store.Failed("cannot print", err)
}
