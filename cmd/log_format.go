package cmd

import (
	"io"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/stateup/stateup/apply"
	"github.com/stateup/stateup/apply/history"
	"github.com/stateup/stateup/cmd/internal/jsonout"
	"github.com/stateup/stateup/cmd/internal/terminal"
)

// eventWording words the log for people.
type eventWording struct {
	painter terminal.Painter
	width   int // of the terminal, or 0 for none
}

func newEventWording(out io.Writer) eventWording {
	return eventWording{painter: terminal.PainterFor(out), width: terminal.Width(out)}
}

// line breaks after the label where a terminal is too narrow, and not in the middle of a value.
func (w eventWording) line(event history.Event) string {
	separator := " "
	if w.width > 0 {
		var plain terminal.Painter
		if utf8.RuneCountInString(whoAndWhen(event, plain)+separator+whatHappened(event, plain)) > w.width {
			separator = "\n    "
		}
	}
	return whoAndWhen(event, w.painter) + separator + whatHappened(event, w.painter) + "\n"
}

func whoAndWhen(event history.Event, painter terminal.Painter) string {
	text := painter.Paint(terminal.Yellow, "#"+strconv.FormatInt(event.Update, 10)) + " " +
		painter.Paint(terminal.Faint, history.FormatTime(event.Time))
	who := event.Label
	if len(event.Undoes) > 0 {
		who = strings.TrimPrefix(who+" (undo "+event.Undoes.String()+")", " ")
	}
	if who == "" {
		return text
	}
	return text + " " + terminal.OneLine(who) + ":"
}

func whatHappened(event history.Event, painter terminal.Painter) string {
	if event.IsWarning {
		return terminal.OneLine(event.Warning.Path.String()) + ": " +
			painter.Paint(terminal.Yellow, "warning") + ": " + terminal.OneLine(event.Warning.Message)
	}
	return terminal.OneLine(event.Change.Path.String()) + ": " + describeChange(event.Change, painter)
}

// eventJSON words an event for programs.
func eventJSON(event history.Event) string {
	var line jsonout.Object
	line.SetRaw("update", strconv.FormatInt(event.Update, 10))
	line.SetString("time", history.FormatTime(event.Time))
	if event.Label == "" {
		line.SetRaw("label", "null")
	} else {
		line.SetString("label", event.Label)
	}
	if event.IsWarning {
		line.SetRaw("path", jsonout.Keys(event.Warning.Path))
		line.SetString("warning", event.Warning.Message)
	} else {
		line.SetRaw("path", jsonout.Keys(event.Change.Path))
		addChange(&line, event.Change)
	}
	if len(event.Undoes) > 0 {
		line.SetRaw("undoes", event.Undoes.JSON())
	}
	return string(line) + "\n"
}

func addChange(line *jsonout.Object, change apply.Change) {
	setIfThere := func(name, json string) {
		if json != "" {
			line.SetRaw(name, json)
		}
	}
	switch {
	case change.Kind == apply.DeadlineChanged:
		setIfThere("old_deadline", change.Old)
		setIfThere("new_deadline", change.New)
	case change.InPlace:
		line.SetString("command", change.Command)
		setIfThere("argument", change.Argument)
	default:
		setIfThere("old", change.Old)
		setIfThere("new", change.New)
	}
	if change.Kind == apply.Expired {
		line.SetRaw("expired", "true")
	}
}
