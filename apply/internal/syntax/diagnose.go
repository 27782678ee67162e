package syntax

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

// CheckUTF8 finds the first byte that is not UTF-8.
func CheckUTF8(text string) *Problem {
	if utf8.ValidString(text) {
		return nil
	}
	for at := 0; ; {
		r, size := utf8.DecodeRuneInString(text[at:])
		if r == utf8.RuneError && size == 1 {
			const cause = "byte 0x%02X is not UTF-8; if the file is Latin-1 or Windows-1252, save it as UTF-8"
			return &Problem{at, fmt.Sprintf(cause, text[at]), !utf8.FullRuneInString(text[at:])}
		}
		at += size
	}
}

// TooDeep is the problem of nesting past a limit.
func TooDeep(offset, limit int) *Problem {
	return &Problem{Offset: offset, Cause: fmt.Sprintf("nesting is deeper than the limit of %d levels", limit)}
}

// Diagnose explains an error from a decoder whose offsets start at base in
// text. The depth limit is the one to name if the decoder met its own.
func Diagnose(text string, base int, err error, depthLimit int) *Problem {
	if problem, ok := errors.AsType[*Problem](err); ok {
		return problem
	}
	syntactic, ok := errors.AsType[*jsontext.SyntacticError](err)
	if !ok || errors.Is(err, io.ErrUnexpectedEOF) {
		const cause = "the JSON ends too early; it was cut short, or a closing quote or bracket is missing"
		return &Problem{len(TrimSpaceRight(text)), cause, true}
	}
	at, reason := min(base+int(syntactic.ByteOffset), len(text)), syntactic.Err.Error()
	if strings.Contains(reason, "max depth") {
		return TooDeep(at, depthLimit)
	}
	if strings.Contains(reason, "in string") {
		return &Problem{Offset: at, Cause: stringCause(text[at:], reason)}
	}
	if strings.Contains(reason, "character '['") && !strings.HasPrefix(text[at:], "[") {
		reason = "a number cannot stand here" // the decoder saw its mask
	}
	at = startOfFault(text, at, strings.Contains(reason, " in "))
	rest := text[at:]
	incomplete := slices.ContainsFunc([]string{"NaN", "Infinity", "-Infinity"},
		func(word string) bool { return len(rest) < len(word) && strings.HasPrefix(word, rest) })
	return &Problem{at, likelyCause(rest, strings.ReplaceAll(reason, "array", "list")), incomplete}
}

// startOfFault goes back from where the decoder stopped to where a person
// would say that the fault starts.
func startOfFault(text string, at int, insideToken bool) int {
	for at > 0 && isWordByte(text[at-1]) && (insideToken || at < len(text) && isWordByte(text[at])) {
		at--
	}
	if before := TrimSpaceRight(text[:at]); strings.HasSuffix(before, ",") && startsWithAny(text[at:], "}", "]") {
		return len(before) - 1
	}
	if braces := strings.Index(text[max(0, at-2):min(len(text), at+1)], "{{"); braces >= 0 {
		return max(0, at-2) + braces
	}
	return at
}

// Trailing is the problem of text at offset, after a value that should be alone.
func Trailing(text string, offset int) *Problem {
	reason := "there is more text after the JSON value"
	if startsWithAny(text[offset:], "{", "[") {
		reason = "a second JSON value starts here, as in JSON Lines, but only one is allowed"
	}
	return &Problem{Offset: offset, Cause: likelyCause(text[offset:], reason)}
}

func stringCause(rest, reason string) string {
	switch {
	case startsWithAny(rest, "\n", "\r"):
		return `a string runs past the end of the line; close its quote, or write the line break as \n`
	case startsWithAny(rest, "\x00"):
		return likelyCause(rest, reason)
	case strings.Contains(reason, "escape"):
		return reason + `; write a backslash as \\`
	}
	return `a control character stands in a string; write it as an escape, such as \t`
}

// mistakes are recognised by how the text at the fault starts.
var mistakes = []struct {
	starts []string
	cause  string
}{
	{[]string{"//", "/*", "#"}, "JSON has no comments; remove this one"},
	{[]string{"```", "~~~"}, "this is a Markdown code fence; remove the fence lines"},
	{[]string{"'"}, "JSON needs double quotes, not single quotes; from Python, write with json.dumps, not print or str"},
	{[]string{"True", "False", "None"}, "this is Python's spelling; JSON has true, false and null, which json.dumps writes"},
	{[]string{"nan", "inf", "-inf"}, "write a float that is not finite as NaN, Infinity or -Infinity"},
	{[]string{"“", "”", "‘", "’", "„"}, `this is a curly (smart) quote; JSON needs the straight double quote "`},
	{[]string{"\x00"}, "this is a NUL byte; the file is binary, or UTF-16 without a byte order mark: save it as UTF-8"},
	{[]string{"\uFEFF"}, "a byte order mark stands inside the text, as when files are joined; pass each file by itself"},
	{[]string{"<<<<<<<", "=======", ">>>>>>>"}, "this is a merge conflict marker; resolve the conflict"},
	{[]string{"{{"}, `a key must come first here; a placeholder stands in quotes, as in "{{name}}"`},
	{[]string{`\"`}, "this quote is escaped outside a string; the JSON was quoted twice"},
}

func likelyCause(rest, reason string) string {
	word := 0
	for word < len(rest) && isWordByte(rest[word]) {
		word++
	}
	if word > 0 && word < 80 && startsWithAny(rest[SkipSpace(rest, word):], ":") {
		return fmt.Sprintf("this key is unquoted; keys need double quotes, as in %q", rest[:word])
	}
	for _, mistake := range mistakes {
		if startsWithAny(rest, mistake.starts...) {
			return mistake.cause
		}
	}
	first, _ := utf8.DecodeRuneInString(rest)
	switch {
	case first == ',' && startsWithAny(rest[SkipSpace(rest, 1):], "}", "]"):
		return "JSON allows no trailing comma; remove it"
	case first > unicode.MaxASCII && (unicode.IsSpace(first) || unicode.Is(unicode.Cf, first)):
		return fmt.Sprintf("%U is an invisible character or non-breaking space; use a plain space", first)
	case word > 0 && strings.Contains(reason, "expecting ','") && rest[0] == '0':
		return "a JSON number is decimal and has no leading zeros"
	case strings.Contains(reason, "expecting ','") && (word > 0 || startsWithAny(rest, `"`, "{", "[")):
		return reason + "; is a comma missing?"
	case word > 0 && word < 80 && unicode.IsLetter(first):
		return fmt.Sprintf("%s is not a JSON value; text needs double quotes", rest[:word])
	}
	return reason
}

func isWordByte(c byte) bool {
	return c == '_' || c == '$' || c == '.' || c == '-' || '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z'
}

func startsWithAny(text string, starts ...string) bool {
	return slices.ContainsFunc(starts, func(start string) bool { return strings.HasPrefix(text, start) })
}
