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
			return &Problem{Offset: at, Cause: fmt.Sprintf(cause, text[at]), Incomplete: !utf8.FullRuneInString(text[at:])}
		}
		at += size
	}
}

// TooDeep is the problem of nesting past a limit.
func TooDeep(offset, limit int) *Problem {
	return &Problem{Offset: offset, Cause: fmt.Sprintf("nesting is deeper than the limit of %d levels", limit)}
}

// MaxDepth is the deepest nesting that the decoder accepts.
const MaxDepth = 10_000

// Diagnose explains an error from a decoder whose offsets start at base in
// text. It takes only the place from the decoder, and reads the cause off the
// text. depthLimit is the limit to name if the decoder met its own.
func Diagnose(text string, base int, err error, depthLimit int) *Problem {
	if problem, ok := errors.AsType[*Problem](err); ok {
		return problem
	}
	syntactic, ok := errors.AsType[*jsontext.SyntacticError](err)
	if !ok || errors.Is(err, io.ErrUnexpectedEOF) {
		const cause = "the JSON ends too early; it was cut short, or a closing quote or bracket is missing"
		return &Problem{Offset: len(TrimSpaceRight(text)), Cause: cause, Incomplete: true}
	}
	at := min(base+int(syntactic.ByteOffset), len(text))
	nesting := nestingAfter(text[:at])
	switch {
	case nesting.inString:
		return &Problem{Offset: at, Cause: stringCause(text[at:])}
	case nesting.depth >= MaxDepth-1:
		return TooDeep(at, depthLimit)
	}
	at = startOfFault(text, at)
	rest := text[at:]
	cause := likelyCause(rest)
	if cause == "" {
		cause = misplaced(TrimSpaceRight(text[:at]), rest)
	}
	return &Problem{Offset: at, Cause: cause, Incomplete: startsNonFinite(rest)}
}

// startsNonFinite reports whether more text could make rest NaN or an infinity.
func startsNonFinite(rest string) bool {
	return slices.ContainsFunc([]string{"NaN", "Infinity", "-Infinity"}, func(word string) bool {
		return len(rest) < len(word) && strings.HasPrefix(word, rest)
	})
}

// startOfFault goes back from where the decoder stopped to where a person
// would say that the fault starts.
func startOfFault(text string, at int) int {
	wordStart := at
	for wordStart > 0 && isWordByte(text[wordStart-1]) {
		wordStart--
	}
	if word := wordAt(text[wordStart:]); !isScalar(word) {
		at = wordStart
	}
	if before := TrimSpaceRight(text[:at]); strings.HasSuffix(before, ",") && startsWithAny(text[at:], "}", "]") {
		return len(before) - 1
	}
	from := max(0, at-2)
	if braces := strings.Index(text[from:min(len(text), at+1)], "{{"); braces >= 0 {
		return from + braces
	}
	return at
}

func isScalar(word string) bool {
	return word == "NaN" || word == "Infinity" || word == "-Infinity" || jsontext.Value(word).IsValid()
}

// Trailing is the problem of text at offset, after a value that should be alone.
func Trailing(text string, offset int) *Problem {
	cause := likelyCause(text[offset:])
	switch {
	case cause != "":
	case startsWithAny(text[offset:], "{", "["):
		cause = "a second JSON value starts here, as in JSON Lines, but only one is allowed"
	default:
		cause = "there is more text after the JSON value"
	}
	return &Problem{Offset: offset, Cause: cause}
}

func stringCause(rest string) string {
	switch {
	case startsWithAny(rest, "\n", "\r"):
		return `a string runs past the end of the line; close its quote, or write the line break as \n`
	case startsWithAny(rest, "\x00"):
		return likelyCause(rest)
	case startsWithAny(rest, `\`):
		return `this is not an escape that JSON has; write a backslash as \\`
	}
	return `a control character stands in a string; write it as an escape, such as \t`
}

// mistakes are recognised by how the text at the fault starts.
var mistakes = []struct {
	starts []string
	cause  string
}{
	{[]string{"//", "/*"}, "JSON has no comments; remove this one"},
	{[]string{"#"}, "JSON has no comments that start with #; remove this one"},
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

// likelyCause names a common mistake that rest starts with, or returns "".
func likelyCause(rest string) string {
	word := wordAt(rest)
	isShort := word != "" && len(word) < ClipLength
	if isShort && IsKey(rest, len(word)) {
		return fmt.Sprintf("this key is unquoted; keys need double quotes, as in %q", word)
	}
	for _, mistake := range mistakes {
		if startsWithAny(rest, mistake.starts...) {
			return mistake.cause
		}
	}
	first, _ := utf8.DecodeRuneInString(rest)
	digits := strings.TrimPrefix(word, "-")
	switch {
	case first == ',' && startsWithAny(rest[SkipSpace(rest, 1):], "}", "]"):
		return "JSON allows no trailing comma; remove it"
	case first > unicode.MaxASCII && (unicode.IsSpace(first) || unicode.Is(unicode.Cf, first)):
		return fmt.Sprintf("%U is an invisible character or non-breaking space; use a plain space", first)
	case !isShort || isScalar(word):
		return ""
	case len(digits) > 1 && digits[0] == '0' && digits[1] != '.':
		return "a JSON number is decimal and has no leading zeros"
	case unicode.IsLetter(first):
		return fmt.Sprintf("%s is not a JSON value; text needs double quotes", word)
	case strings.ContainsAny(word, "0123456789"):
		return fmt.Sprintf("%s is not a JSON number, which is written as in 7, -0.5 or 1e3", word)
	}
	return ""
}

// misplaced words a fault that is no common mistake, by what comes before it.
func misplaced(before, rest string) string {
	first, _ := utf8.DecodeRuneInString(rest)
	cause := fmt.Sprintf("%q cannot stand here", first)
	startsValue := wordAt(rest) != "" || startsWithAny(rest, `"`, "{", "[")
	switch {
	case before == "":
		return cause + "; a JSON value should start"
	case strings.HasSuffix(before, "{"):
		return cause + "; a key in double quotes should come"
	case strings.HasSuffix(before, ":") || strings.HasSuffix(before, "["):
		return cause + "; a value should come"
	case strings.HasSuffix(before, ","):
		return cause + "; a value should come, or in an object a key in double quotes"
	case startsValue && strings.HasSuffix(before, `"`):
		return cause + "; is a comma missing, or a colon?"
	case startsValue:
		return cause + "; is a comma missing?"
	}
	return cause + "; check the brackets, commas and colons before it"
}

// wordAt returns the unquoted word or number that text starts with.
func wordAt(text string) string {
	end := 0
	for end < len(text) && isWordByte(text[end]) {
		end++
	}
	return text[:end]
}

func isWordByte(c byte) bool {
	return IsLetter(c) || '0' <= c && c <= '9' || strings.IndexByte("_$.-+", c) >= 0
}

// IsLetter reports whether c is an ASCII letter.
func IsLetter(c byte) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
}

func startsWithAny(text string, starts ...string) bool {
	return slices.ContainsFunc(starts, func(start string) bool { return strings.HasPrefix(text, start) })
}
