package cmd

import (
	"bufio"
	"cmp"
	"io"

	"github.com/stateup/stateup/apply"
	"github.com/stateup/stateup/apply/store"
)

// The terminal's codes for colours.
const (
	faint  = "2"
	red    = "31"
	green  = "32"
	yellow = "33"
)

// printChanges writes one line for each change.
func (s *session) printChanges(to io.Writer, changes []apply.Change) error {
	if len(changes) == 0 {
		return nil
	}
	s.log.progress.stop()
	colour := wantsColour(to)
	paint := func(code, text string) string {
		if !colour {
			return oneLine(text)
		}
		return "\x1b[" + code + "m" + oneLine(text) + "\x1b[0m"
	}
	out := bufio.NewWriterSize(to, 64<<10)
	for _, change := range changes {
		absent, line := "(missing)", oneLine(change.String())+": "
		if change.Kind == apply.DeadlineChanged {
			absent, line = "(none)", line+"deadline "
		}
		before, after := cmp.Or(change.Old, absent), cmp.Or(change.New, absent)
		switch change.Kind {
		case apply.Skipped:
			line += paint(yellow, "skipped") + oneLine(": "+change.Command+" "+change.Argument+" is not true of "+before)
		case apply.Expired:
			line += paint(red, before) + " → " + paint(yellow, "(expired)")
		default:
			if line += paint(red, before) + " → " + paint(green, after); change.Command != "" {
				line += "  " + paint(faint, "("+change.Command+" "+change.Argument+")")
			}
		}
		out.WriteString(line + "\n")
	}
	return store.Failed("cannot print", out.Flush())
}
