package cmd

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/stateup/stateup/apply"
	"github.com/stateup/stateup/apply/store"
)

// logger writes warnings and errors to standard error, one line each.
type logger struct {
	out      io.Writer
	quiet    bool
	asJSON   bool
	progress *progress
}

func (l *logger) warn(warnings ...apply.Warning) error {
	if l.quiet || len(warnings) == 0 {
		return nil
	}
	l.progress.stop()
	out := bufio.NewWriterSize(l.out, 64<<10)
	for _, w := range warnings {
		switch {
		case l.asJSON:
			out.WriteString(jsonLine("warning", w.Place, w.Message))
		case w.Path == nil:
			out.WriteString("stateup: warning: " + oneLine(w.Message) + "\n")
		default:
			out.WriteString("stateup: warning: " + oneLine(w.String()) + "\n")
		}
	}
	return store.Failed("cannot print", out.Flush())
}

// failedCommand is a warning that stopped the call.
type failedCommand struct{ apply.Warning }

func (f failedCommand) Error() string { return f.String() }

func (l *logger) error(err error) {
	var place apply.Place
	var located error // the part of err that starts with the place
	cause, excerpt := "", ""
	if syntax, ok := errors.AsType[*apply.SyntaxError](err); ok {
		located, place, cause = syntax, apply.Place{Source: syntax.Source, Line: syntax.Line}, syntax.Cause
		excerpt = "    " + strings.ReplaceAll(syntax.Excerpt, "\n", "\n    ") + "\n"
	} else if patch, ok := errors.AsType[*apply.PatchError](err); ok {
		located, place, cause = patch, patch.Place, patch.Message
	} else if failed, ok := errors.AsType[failedCommand](err); ok {
		located, place, cause = failed, failed.Place, failed.Message
	}
	// A store's URL may have been typed in the place of any argument.
	message := regexp.MustCompile(`((?:rediss?|unix)://[^:/\s]*:)\S*@`).ReplaceAllString(err.Error(), "$1***@")
	switch {
	case !l.asJSON:
		fmt.Fprintf(l.out, "stateup: error: %s\n%s", oneLine(message), excerpt)
	case located != nil:
		fmt.Fprint(l.out, jsonLine("error", place, strings.Replace(message, located.Error(), cause, 1)))
	default:
		fmt.Fprint(l.out, jsonLine("error", place, message))
	}
}

// jsonLine always has the same members; those that do not apply are null.
func jsonLine(level string, place apply.Place, message string) string {
	source, line, path, command := "null", "null", "null", "null"
	if place.Source != "" {
		source, line = quote(strings.ToValidUTF8(place.Source, "\uFFFD")), strconv.Itoa(place.Line)
	}
	if place.Path != nil {
		keys := make([]string, len(place.Path))
		for i, key := range place.Path {
			keys[i] = quote(key)
		}
		path = "[" + strings.Join(keys, ",") + "]"
	}
	if place.Command != "" {
		command = quote(place.Command)
	}
	return `{"level":"` + level + `","source":` + source + `,"line":` + line + `,"path":` + path +
		`,"command":` + command + `,"message":` + quote(strings.ToValidUTF8(message, "\uFFFD")) + "}\n"
}

func quote(text string) string { return apply.StringValue(text).String() }

// oneLine escapes whatever could end a line or drive a terminal.
func oneLine(text string) string {
	var escaped []byte
	done := 0
	for at := 0; at < len(text); {
		if ' ' <= text[at] && text[at] <= '~' {
			at++
			continue
		}
		r, size := utf8.DecodeRuneInString(text[at:])
		if r == utf8.RuneError && size == 1 || unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp, unicode.Bidi_Control) {
			quoted := strconv.QuoteToASCII(text[at : at+size])
			escaped, done = append(append(escaped, text[done:at]...), quoted[1:len(quoted)-1]...), at+size
		}
		at += size
	}
	return string(escaped) + text[done:]
}
