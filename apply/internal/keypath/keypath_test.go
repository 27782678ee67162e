package keypath_test

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/stateup/stateup/apply/internal/keypath"
	"github.com/stateup/stateup/apply/internal/syntax"
)

const loneSurrogate = "\xed\xa0\x80" // how \ud800 is decoded

// spellings are paths as String writes them.
var spellings = map[string]keypath.Path{
	".":                          {},
	"a.b":                        {"a", "b"},
	"l.0.-1":                     {"l", "0", "-1"},
	"-1":                         {"-1"},
	`a\.b.c\\.d\[0]`:             {"a.b", `c\`, "d[0]"},
	`\.`:                         {"."},
	`[""]`:                       {""},
	`[""][""]`:                   {"", ""},
	`a[""].b`:                    {"a", "", "b"},
	`a b.é<b&.say "hi".it's.{x}`: {"a b", "é<b&", `say "hi"`, "it's", "{x}"},
	`["\"a\""]`:                  {`"a"`},
	`[" a"]["b "]`:               {" a", "b "},
	`["a\nb\u0000\u007f\u009b"]`: {"a\nb\x00\x7f\u009b"},
	`["\u2028\u202e"]`:           {"\u2028\u202e"},
	`["\ud800"]`:                 {loneSurrogate},
	`a["{\u007bx}}"]`:            {"a", "{{x}}"},
	`["{\u007b{x}}}"]`:           {"{{{x}}}"},
	`["{{"].a}}`:                 {"{{", "a}}"},
	`["/a"]./b`:                  {"/a", "/b"},
	`["$"].$.$ref`:               {"$", "$", "$ref"},
	`["-q"].-q`:                  {"-q", "-q"},
}

// otherSpellings are read, but never written.
var otherSpellings = map[string]keypath.Path{
	".a.b":           {"a", "b"},
	"l[0][-1].n":     {"l", "0", "-1", "n"},
	".[0]":           {"0"},
	"a.[0]":          {"a", "0"},
	`."a.b"."c"`:     {"a.b", "c"},
	`.a["b]"].c`:     {"a", "b]", "c"},
	`.["\u00e9\/"]`:  {"é/"},
	`a\[0\]`:         {"a[0]"},
	`C:\Users\`:      {`C:\Users\`},
	"a]":             {"a]"},
	"{{}}.{{a.{{b}}": {"{{}}", "{{a", "{{b}}"},
}

// refusals are texts that are no path, with a part of the reason.
var refusals = map[string]string{
	"": "is a shell variable unset", "a.": "empty key", "a..b": "empty key", "..": "empty key", "..a": "empty key", "l[0].": "empty key",
	"a[": "neither", "a[b]": "neither", "a['b']": "neither", "a[0": "neither", "a[1:2]": "neither", "a[01]": "neither",
	"a[+1]": "neither", "a[ 1]": "neither", "a[1.5]": "neither", "a[1a1]": "neither", "a[-]": "neither",
	"a[]": "list.each", "a[{{i}}]": "after a dot", "a[0]b": "needs a dot before b", `"a"b`: "needs a dot before b",
	`a["b"`: "needs a ]", `a["b]`: "no JSON string", `."a`: "no JSON string", `"`: "no JSON string", `["\x"]`: "no JSON string",
	"a\xff": "not UTF-8",
}

func mustParse(t *testing.T, text string) keypath.Typed {
	t.Helper()
	typed, err := keypath.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return typed
}

func TestSpellings(t *testing.T) {
	for text, path := range spellings {
		if got := path.String(); got != text {
			t.Errorf("%q is written %s, want %s", []string(path), got, text)
		}
	}
	for _, table := range []map[string]keypath.Path{spellings, otherSpellings} {
		for text, path := range table {
			if got := mustParse(t, text).Literal(); !slices.Equal(got, path) {
				t.Errorf("%s is read as %q, want %q", text, []string(got), []string(path))
			}
		}
	}
}

func TestRefusals(t *testing.T) {
	for text, reason := range refusals {
		if _, err := keypath.Parse(text); err == nil || !strings.Contains(err.Error(), reason) {
			t.Errorf("%s: got %v, want an error with %q", text, err, reason)
		}
	}
}

func TestPlaceholders(t *testing.T) {
	typed := mustParse(t, `a.x{{id}}y["{{id}}\n"].{{movie.tags[0]}}.b`)
	typed, err := typed.Fill(map[string]string{"id": "[0].{{id}}"})
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ got, want []string }{
		{typed.Keys(), []string{"a", "x[0].{{id}}y", "[0].{{id}}\n"}},
		{typed.Open(), []string{"movie.tags[0]"}},
		{typed.Templates(), []string{"a", "x{{id}}y", `{{id}}\n`, "{{movie.tags[0]}}", "b"}},
	} {
		if !slices.Equal(c.got, c.want) {
			t.Errorf("got %q, want %q", c.got, c.want)
		}
	}
}

func TestStringAllocatesOnce(t *testing.T) {
	path := keypath.Path{"user_keywords", "u1", "node.js", "é"}
	var text string
	if allocations := testing.AllocsPerRun(10, func() { text = path.String() }); allocations > 1 {
		t.Errorf("%s took %v allocations", text, allocations)
	}
}

// place is a decoded state.
type place struct{ value any }

func (p place) IsList() bool {
	_, isList := p.value.([]any)
	return isList
}

func (p place) Child(key string) (keypath.Place, bool) {
	switch container := p.value.(type) {
	case map[string]any:
		child, exists := container[key]
		return place{child}, exists
	case []any:
		if i, err := strconv.Atoi(key); err == nil && i >= 0 && i < len(container) {
			return place{container[i]}, true
		}
	}
	return nil, false
}

func decode(t *testing.T, state string) place {
	var root place
	if err := json.Unmarshal([]byte(state), &root.value); err != nil {
		t.Fatal(err)
	}
	return root
}

func TestCheckCreatable(t *testing.T) {
	values := map[string]string{"dotted": "a.b", "pointer": "/a/n", "root": "$", "n": "n"}
	for _, c := range []struct{ state, path, want string }{
		{`{"a.b":1}`, "a.b", `write a\.b (or, for the missing place, ["a"]["b"])`},
		{`{"a.b":1}`, ".a.b", `write a\.b `},
		{`{"a.b":1,"a":{}}`, "a.b", `write a\.b `},
		{`{"a.b":1,"a":1}`, "a.b", `write a\.b `},
		{`{"a.b":{}}`, "a.b.c", `write a\.b.c `},
		{`{"a":{"b.c":{"d.e":1}},"a.b":{"c":{}}}`, "a.b.c.d.e", `write a.b\.c.d\.e `},
		{`{"l":[{"a.b":1}]}`, "l[0].a.b", `write l.0.a\.b (or, for the missing place, ["l"][0]["a"]["b"])`},
		{`{".env":1}`, ".env", `write \.env `},
		{`{"a.n":1}`, "a.{{n}}", `write a\.n `},
		{`{"a.b":{}}`, "a.b.{{open}}[0]", `write a\.b.{{open}}[0] (or, for the missing place, ["a"]["b"].{{open}}[0])`},
		{`{"a":{}}`, "/a/x.{{open}}/n", `write a.x\.{{open}}.n `},
		{`{"a":{"n":1}}`, "/a/n", "write a.n "},
		{`{"a":{}}`, "/a/x.y~1z", `write a.x\.y/z `},
		{`{"a":{}}`, "/a/{{pointer}}", "write a./a/n "},
		{`{"a":{"n":1}}`, "$.a.n", "write a.n "},
		{`{"a.b":1}`, "$.a.b", `write a\.b `},
		{`[[1]]`, "$[0][0]", "write 0.0 "},
		{`{"l":{"0":1}}`, "l[0]", "l is an object, and [0] names an element of a list; for that key, write l.0"},
		{`{}`, "l[0]", "l is no list"},
		{`{}`, "[0]", "the state is no list"},
		{`{"l":[{}]}`, "l[0].m[0]", "l.0.m is no list"},
		{`{"l":[{}]}`, "l[0][0]", "l.0 is no list"},

		{`{"a.b":1,"a":{"b":2}}`, "a.b", ""},
		{`{"a.b":{},"a":{"b":{}}}`, "a.b.c", ""},
		{`{".a":{},"a":{}}`, ".a.b", ""},
		{`{"a.b":1}`, "a.c", ""},
		{`{"a.b":1}`, `a["b"]`, ""},
		{`{"a.b":1}`, `a."b"`, ""},
		{`{"a":{"b":1}}`, `a\.b`, ""},
		{`{"a":{"b":1}}`, "{{dotted}}", ""},
		{`{"a":{"n":1}}`, "{{pointer}}", ""},
		{`{"a":{"n":1}}`, "{{root}}.a.n", ""},
		{`{"a":{"n":1}}`, `["/a/n"]`, ""},
		{`{"a":{"n":1}}`, `["$"].a.n`, ""},
		{`{"a":{},"/a/b":{}}`, "/a/b.c", ""},
		{`{"a":{},"$":{"a":{}}}`, "$.a.n", ""},
		{`{"a":1}`, "/about", ""},
		{`{"a":1}`, "$.total", ""},
		{`{"l":[]}`, "l[3]", ""},
		{`{}`, "l.0", ""},
	} {
		typed, err := mustParse(t, c.path).Fill(values)
		if err != nil {
			t.Fatal(err)
		}
		got := ""
		if err := typed.CheckCreatable(decode(t, c.state)); err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, c.want) || c.want == "" && got != "" {
			t.Errorf("%s in %s: got %q, want %q", c.path, c.state, got, c.want)
		}
	}
}

func checkRoundTrip(t *testing.T, path keypath.Path) {
	t.Helper()
	text := path.String()
	if !utf8.ValidString(text) || strings.ContainsFunc(text, unicode.IsControl) {
		t.Errorf("%q is not safe to show", text)
	}
	if again := mustParse(t, text).Keys(); !slices.Equal(again, path) {
		t.Errorf("%q is written %s, which is read as %q", []string(path), text, []string(again))
	}
}

// FuzzPath takes its text as a path, as a key, and as the inside of a JSON string,
// which is the only way to a lone surrogate.
func FuzzPath(f *testing.F) {
	for _, table := range []map[string]keypath.Path{spellings, otherSpellings} {
		for text := range table {
			f.Add(text)
		}
	}
	for text := range refusals {
		f.Add(text)
	}
	f.Add(`\ud800\ud800a\udc00`)
	f.Fuzz(func(t *testing.T, text string) {
		if typed, err := keypath.Parse(text); err == nil {
			checkRoundTrip(t, typed.Literal())
			root := decode(t, `{"a":{"b.c":[{"0":1}]},"a.b":{"$":1}}`)
			_, exists := typed.Find(root)
			if err := typed.CheckCreatable(root); err != nil && exists {
				t.Errorf("%s exists, but: %v", text, err)
			}
		}
		if !utf8.ValidString(text) {
			return
		}
		key := text
		if quoted := `"` + text + `"`; jsontext.Value(quoted).IsValid(jsontext.AllowInvalidUTF8(true)) {
			key = syntax.Unquote(quoted)
		}
		checkRoundTrip(t, keypath.Path{text})
		checkRoundTrip(t, keypath.Path{key, text, key})
	})
}
