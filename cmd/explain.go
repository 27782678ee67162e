package cmd

import (
	"bufio"
	"cmp"
	"fmt"

	"github.com/stateup/stateup/apply"
	"github.com/stateup/stateup/apply/store"
	"github.com/stateup/stateup/cmd/internal/terminal"
)

// changeLine words a change, as --explain prints it.
func changeLine(change apply.Change, painter terminal.Painter) string {
	return terminal.OneLine(change.String()) + ": " + describeChange(change, painter) + "\n"
}

// describeChange words a change without its place.
func describeChange(change apply.Change, painter terminal.Painter) string {
	subject, absent := "", "(missing)"
	if change.Kind == apply.DeadlineChanged {
		subject, absent = "deadline ", "(none)"
	}
	before, after := cmp.Or(change.Old, absent), cmp.Or(change.New, absent)
	command := change.Command + " " + change.Argument
	switch change.Kind {
	case apply.Skipped:
		return painter.Paint(terminal.Yellow, "skipped") + terminal.OneLine(": "+command+" is not true of "+before)
	case apply.Expired:
		return painter.Paint(terminal.Red, before) + " → " + painter.Paint(terminal.Yellow, "(expired)")
	}
	text := subject + painter.Paint(terminal.Red, before) + " → " + painter.Paint(terminal.Green, after)
	if change.Command != "" {
		text += "  " + painter.Paint(terminal.Faint, "("+command+")")
	}
	return text
}

// preview returns the start of a value, in text of its own.
func preview(value apply.Value) string {
	const most = 60 // characters
	if !value.Exists() {
		return "(missing)"
	}
	whole := value.String()
	start := fmt.Sprintf("%.*s", most, whole)
	if len(start) < len(whole) {
		return start + "…"
	}
	return start
}

// printChanges prints one line for each change.
func (s *session) printChanges(changes []apply.Change) error {
	s.log.StopProgress()
	painter := terminal.PainterFor(s.stdout)
	out := bufio.NewWriter(s.stdout)
	for _, change := range changes {
		out.WriteString(changeLine(change, painter))
	}
	return store.Failed("cannot print", out.Flush())
}
