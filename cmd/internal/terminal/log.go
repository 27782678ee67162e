package terminal

import (
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"

	"github.com/stateup/stateup/apply"
	"github.com/stateup/stateup/apply/store"
	"github.com/stateup/stateup/apply/txn"
	"github.com/stateup/stateup/cmd/internal/jsonout"
)

// Log writes warnings and errors to standard error, one line each.
type Log struct {
	Out io.Writer
	// Quiet drops warnings and progress.
	Quiet bool
	// AsJSON writes an object on each line.
	AsJSON bool

	canShowProgress bool
	progress        progress
}

// NewLog returns a log that writes to out.
func NewLog(out io.Writer) *Log {
	log := &Log{Out: out}
	if Is(out) && os.Getenv("TERM") != "dumb" {
		log.canShowProgress = true
		log.progress.out = out.(*os.File)
	}
	return log
}

// ShowsProgress reports whether ShowProgress does anything.
func (l *Log) ShowsProgress() bool { return l.canShowProgress && !l.Quiet && !l.AsJSON }

// ShowProgress says what is being done, once the work has taken a second.
func (l *Log) ShowProgress(doing string) {
	if l.ShowsProgress() {
		l.progress.show(doing)
	}
}

// StopProgress clears the progress line. It must come before anything is printed.
func (l *Log) StopProgress() { l.progress.stop() }

// Warn writes a warning.
func (l *Log) Warn(warning apply.Warning) error {
	if l.Quiet {
		return nil
	}
	l.StopProgress()
	_, err := io.WriteString(l.Out, l.WarningLine(warning))
	return store.Failed("cannot print", err)
}

// WarningLine returns the line that Warn writes.
func (l *Log) WarningLine(warning apply.Warning) string {
	if l.AsJSON {
		return WarningJSON(warning)
	}
	text := warning.Message
	switch {
	case warning.InState:
		text = warning.String()
	case warning.Source != "":
		text = fmt.Sprintf("%s:%d: %s", warning.Source, warning.Line, text)
	}
	return "stateup: warning: " + OneLine(text) + "\n"
}

// WarningJSON returns a warning as a line of JSON.
func WarningJSON(warning apply.Warning) string {
	return jsonLine("warning", warning.Place, warning.Message)
}

// Error writes an error.
func (l *Log) Error(err error) {
	l.StopProgress()
	if l.AsJSON {
		place, message := Locate(err)
		fmt.Fprint(l.Out, jsonLine("error", place, hidePasswords(message)))
		return
	}
	text := "stateup: error: " + OneLine(hidePasswords(err.Error())) + "\n"
	if syntax, ok := errors.AsType[*apply.SyntaxError](err); ok {
		text += "    " + strings.ReplaceAll(syntax.Excerpt, "\n", "\n    ") + "\n"
	}
	fmt.Fprint(l.Out, text)
}

// Locate splits an error into the place that it names, if any, and the rest of its message.
func Locate(err error) (place apply.Place, message string) {
	less := func(located error, cause string) string {
		return strings.Replace(err.Error(), located.Error(), cause, 1)
	}
	if syntax, ok := errors.AsType[*apply.SyntaxError](err); ok {
		return apply.Place{Source: syntax.Source, Line: syntax.Line}, less(syntax, syntax.Cause)
	}
	if patch, ok := errors.AsType[*apply.PatchError](err); ok {
		return patch.Place, less(patch, patch.Message)
	}
	if strict, ok := errors.AsType[*txn.StrictError](err); ok {
		return strict.Place, less(strict, strict.Message)
	}
	return apply.Place{}, err.Error()
}

// hidePasswords is for a store's URL that was typed in the place of another argument.
func hidePasswords(message string) string {
	return regexp.MustCompile(`((?:rediss?|unix)://[^:/\s]*:)\S*@`).ReplaceAllString(message, "$1***@")
}

// jsonLine always has the same members, but for a label; those that do not apply are null.
func jsonLine(level string, place apply.Place, message string) string {
	line := jsonout.Object(`{"level":null,"source":null,"line":null,"path":null,"command":null}`)
	line.SetString("level", level)
	if place.Source != "" {
		line.SetString("source", place.Source)
		line.SetInt("line", place.Line)
	}
	if place.InState {
		line.SetRaw("path", jsonout.Keys(place.Path))
	}
	if place.Command != "" {
		line.SetString("command", place.Command)
	}
	line.SetString("message", message)
	if place.Label != "" {
		line.SetString("label", place.Label)
	}
	return string(line) + "\n"
}
