package engine

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"

	"github.com/stateup/stateup/apply/internal/keypath"
	"github.com/stateup/stateup/apply/internal/syntax"
	"github.com/stateup/stateup/apply/internal/tree"
	"github.com/stateup/stateup/apply/internal/update"
)

// Report is what came of applying documents.
type Report struct {
	Applied, Skipped int // documents
	Warned           int // warnings, those given to Options.OnWarning too
	Warnings         []Warning
	Changes          []Change // if Options.Explain asked for them
	Popped           Value    // a copy of the last element that $list.pop removed
}

// maxKeptEvents bounds the warnings and changes in a Report, at about 1 GB.
const maxKeptEvents = 4_000_000

// Place is where in an update something happened, and where in the state.
type Place struct {
	Source string
	Line   int
	// Document is the index of the document among those applied.
	Document int
	Label    string
	// InState tells a place that has a Path, the root too, from one that is only in the input.
	InState bool
	Path    keypath.Path
	Command string // empty for a plain key
}

// String returns "source:line: label: path", less the parts that there are not.
func (p Place) String() string {
	text := p.Path.String()
	if p.Label != "" {
		text = p.Label + ": " + text
	}
	if p.Source == "" {
		return text
	}
	return p.Source + ":" + strconv.Itoa(p.Line) + ": " + text
}

// Warning is a command that failed, or a condition that could not be decided.
type Warning struct {
	Place
	Message string
	// NothingToPop marks a $list.pop on an empty or missing list.
	NothingToPop bool
}

func (w Warning) String() string { return w.Place.String() + ": " + w.Message }

// place describes a member of the document, and the target.
func (r *run) place(member update.Member) Place {
	if r.label == nil {
		r.label = new(cmp.Or(r.document.Label(), r.options.Label))
	}
	p := Place{Document: r.report.Applied + r.report.Skipped, Label: *r.label, InState: true, Path: r.at.path()}
	p.Source, p.Line = r.lines.Locate(member)
	switch role := member.Role(); {
	case role == update.Command || role == update.Condition:
		p.Command = commands[member.Word()].Name
	case !role.IsPlain():
		p.Command = syntax.Clip(member.Key())
	}
	return p
}

// warning words a failure. For a command, err continues a sentence that starts with its name.
func (r *run) warning(member update.Member, err error) Warning {
	w := Warning{Place: r.place(member), Message: err.Error(), NothingToPop: errors.Is(err, errNothingToPop)}
	if w.Command != "" {
		w.Message = w.Command + " " + w.Message
	}
	return w
}

func (r *run) warn(member update.Member, err error) {
	w := r.warning(member, err)
	r.report.Warned++
	if r.options.OnWarning != nil {
		r.options.OnWarning(w)
	} else if r.mayKeepEvent() {
		r.report.Warnings = append(r.report.Warnings, w)
	}
}

// mayKeepEvent reports whether the report has room, and stops the run if not.
func (r *run) mayKeepEvent() bool {
	if len(r.report.Warnings)+len(r.report.Changes) < maxKeptEvents {
		return true
	}
	r.err = fmt.Errorf("there are more warnings and changes than the limit of %d in a report; take them through Options.OnWarning and OnChange", maxKeptEvents)
	return false
}

func (r *run) popped(element tree.Value) {
	r.report.Popped = Value{element}.Copy()
	if r.options.OnPop != nil {
		r.options.OnPop(r.report.Popped)
	}
}
