package apply

import (
	"fmt"
	"sort"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"

	"github.com/stateup/stateup/apply/internal/keypath"
	"github.com/stateup/stateup/apply/internal/syntax"
)

// Variables fill the placeholders, written {{name}}, in keys, strings and
// paths. What they fill in is always data: never a command, a path or another
// placeholder. Without any variables, braces are just text.
type Variables map[string]Value

// IsVariableName reports whether name is letters, digits, _ and -, in ASCII.
func IsVariableName(name string) bool { return name != "" && nameLength(name) == len(name) }

func nameLength(text string) int {
	return len(text) - len(strings.TrimLeft(text, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"))
}

// FillPath fills the placeholders in each key of path.
func (v Variables) FillPath(path Path) (Path, error) {
	filled := make(Path, len(path))
	for i, key := range path {
		var problem *syntax.Problem
		if filled[i], problem = v.fillText(key, func(text string) string { return text }); problem != nil {
			return nil, fmt.Errorf("%s: %w", path, problem)
		}
	}
	return filled, nil
}

// fillText replaces each placeholder by its variable's text, passed through escape.
func (v Variables) fillText(text string, escape func(string) string) (string, *syntax.Problem) {
	var filled strings.Builder
	done := 0
	for at := 0; len(v) > 0 && filled.Len() <= MaxSize; at++ {
		found := strings.Index(text[at:], "{{")
		if found < 0 {
			break
		}
		at += found
		name := text[at+2 : at+2+nameLength(text[at+2:])]
		end := at + 2 + len(name)
		if name == "" || !strings.HasPrefix(text[end:], "}}") {
			continue
		}
		value, ok := v[name]
		if !ok {
			name = syntax.Clip(name)
			return "", &syntax.Problem{Offset: at, Cause: fmt.Sprintf("{{%s}} has no value; give it one with --arg %s=TEXT", name, name)}
		}
		replacement, isString := value.Text()
		if !isString {
			replacement = value.String()
		}
		filled.WriteString(text[done:at])
		filled.WriteString(escape(replacement))
		done, at = end+2, end+1
	}
	return filled.String() + text[done:], nil
}

// filledSource is a source's text with its placeholders filled. Lines stay where they were.
type filledSource struct {
	text      string
	templates map[int]string // for each key that a variable had a part in, what was written
	shifts    []shift
}

// shift pairs the ends of a filled string.
type shift struct{ filled, original int }

// original maps an offset back to the text as it was written.
func (f filledSource) original(offset int) int {
	next := sort.Search(len(f.shifts), func(i int) bool { return f.shifts[i].filled > offset })
	if next > 0 {
		offset += f.shifts[next-1].original - f.shifts[next-1].filled
	}
	if next < len(f.shifts) {
		return min(offset, f.shifts[next].original-1)
	}
	return offset
}

// fillSource fills text that has not been checked yet, up to the first
// placeholder that it cannot fill.
func (v Variables) fillSource(text string, format Format) (filledSource, *syntax.Problem) {
	if len(v) == 0 || !strings.Contains(text, "{{") {
		return filledSource{text: text}, nil
	}
	f := filledSource{templates: map[int]string{}}
	var out []byte
	done, depth, lastKey := 0, 0, ""
	for at, token := range syntax.Tokens(text) {
		end := at + len(token)
		isKey := strings.HasPrefix(text[syntax.SkipSpace(text, end):], ":")
		switch {
		case token == "{":
			depth++
		case token == "}":
			depth--
		case isKey:
			lastKey = gjson.Parse(token).Str
		}
		// A broken string is left for the parser: filling could repair it.
		if !strings.Contains(token, "{{") || !jsontext.Value(token).IsValid(jsontext.AllowInvalidUTF8(true)) {
			continue
		}
		isPointer := format == JSONPatch && depth == 1 && (lastKey == "path" || lastKey == "from")
		filled, problem := v.fillString(token, isKey, isPointer)
		if out, done = append(out, text[done:at]...), end; problem == nil && len(out)+len(filled)+len(text)-end > MaxSize {
			problem = &syntax.Problem{Cause: "with its placeholders filled, the update is " + ErrTooLarge.Error()}
		}
		if problem != nil {
			f.text, problem.Offset = syntax.AsString(out), at+problem.Offset
			return f, problem
		}
		if isKey {
			f.templates[len(out)] = syntax.Unquote(token)
		} else if filled[0] != '"' {
			for offset := range syntax.Tokens(filled) {
				f.templates[len(out)+offset] = ""
			}
		}
		out = append(out, filled...)
		f.shifts = append(f.shifts, shift{len(out), end})
	}
	f.text = syntax.AsString(append(out, text[done:]...))
	return f, nil
}

func (v Variables) fillString(quoted string, isKey, isPointer bool) (string, *syntax.Problem) {
	name, _ := strings.CutPrefix(quoted, `"{{`)
	if value, ok := v[strings.TrimSuffix(name, `}}"`)]; ok && !isKey && !isPointer {
		return value.String(), nil
	}
	return v.fillText(quoted, func(text string) string {
		if isPointer {
			text = keypath.EscapePointerKey(text)
		}
		text = syntax.Quote(text)
		return text[1 : len(text)-1]
	})
}
