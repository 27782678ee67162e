package syntax

import (
	"strings"

	"github.com/tidwall/jsonc"
)

// BlankComments returns text with spaces in place of its comments and trailing
// commas, at the same length.
// Check the original's UTF-8: a comment's bytes are blanked whatever they are.
func BlankComments(text string) (string, *Problem) {
	plain := AsString(jsonc.ToJSON(AsBytes(text)))
	// jsonc leaves the start of a comment that is not closed, and blanks the rest.
	if rest, found := strings.CutSuffix(TrimSpaceRight(plain), "/*"); found && !EndsInString(rest) {
		return "", &Problem{Offset: len(rest), Cause: "this comment is never closed; end it with */"}
	}
	// It checks nothing, so look at each thing that it blanked.
	for at := CommonPrefix(text, plain); at < len(text); at += CommonPrefix(text[at:], plain[at:]) {
		if text[at] == ',' {
			before := TrimSpaceRight(plain[:at])
			if before == "" || strings.IndexByte("[{,:", before[len(before)-1]) >= 0 {
				return "", &Problem{Offset: at, Cause: "this comma follows no value; remove it"}
			}
			at++
			continue
		}
		isLineComment := text[at+1] == '/'
		at = CommentEnd(text, at)
		if isLineComment && isLoneReturn(text[at:]) { // jsonc would take the next line for more of the comment
			return "", &Problem{Offset: at, Cause: "this comment ends in a lone carriage return; save the file with LF or CRLF line ends"}
		}
	}
	return plain, nil
}

func isLoneReturn(rest string) bool {
	after := strings.TrimLeft(rest, "\r")
	return after != "" && after[0] != '\n'
}

// CommentEnd returns the offset past the comment at at, which for // is that of its line end.
func CommentEnd(text string, at int) int {
	body := at + len("//")
	if text[at+1] == '*' {
		return body + strings.Index(text[body:], "*/") + len("*/")
	}
	if length := strings.IndexAny(text[body:], "\r\n"); length >= 0 {
		return body + length
	}
	return len(text)
}
