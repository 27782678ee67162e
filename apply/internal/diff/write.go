package diff

import (
	"slices"
	"strings"

	"github.com/stateup/stateup/apply/internal/engine"
	"github.com/stateup/stateup/apply/internal/keypath"
	"github.com/stateup/stateup/apply/internal/syntax"
	"github.com/stateup/stateup/apply/internal/tree"
	"github.com/stateup/stateup/apply/internal/update"
)

// Update returns the difference as an update for people and pipelines. Programs
// such as jq drop a repeated key, so where a list needs one command twice, it
// is a list of documents.
func (d Difference) Update() engine.Value {
	documents := d.write(true)
	if len(documents) == 1 {
		return engine.Wrap(tree.Literal(documents[0]))
	}
	return engine.Wrap(tree.Literal("[" + strings.Join(documents, ",") + "]"))
}

// Document returns the difference as one document to apply.
func (d Difference) Document() update.Document {
	documents, err := engine.Vocabulary.Parse("", []byte(d.write(false)[0]), update.Options{Trusted: true})
	if err != nil {
		panic("diff: its own update does not parse: " + err.Error())
	}
	return documents[0]
}

func (d Difference) write(avoidRepeats bool) []string {
	if len(d.edits) == 0 && !d.rootIsObject { // where {} would fail
		return []string{`{"$if.exists":true}`}
	}
	w := writer{text: []byte("{"), keys: []map[string]bool{{}}}
	for i, e := range d.edits {
		path, key := e.path, e.command
		nextIsHere := i+1 < len(d.edits) && slices.Equal(d.edits[i+1].path, path)
		if e.mayBePlain && len(path) > 0 && !nextIsHere && !couldBeMistaken(path) {
			path, key = path[:len(path)-1], update.EscapeKey(path[len(path)-1])
		}
		w.add(path, key, e.argument, avoidRepeats)
	}
	return w.finish()
}

// couldBeMistaken reports whether plain data at path could be refused as a
// mangled command or a JSON Patch.
func couldBeMistaken(path keypath.Path) bool {
	return len(path) == 1 && path[0] == "op" || slices.ContainsFunc(path, engine.Vocabulary.LooksMangled)
}

// writer nests members into documents.
type writer struct {
	documents []string
	text      []byte
	open      keypath.Path      // the objects that text is inside
	keys      []map[string]bool // of the document, and of each of those
}

// add writes a member into the object at path.
func (w *writer) add(path keypath.Path, key, value string, avoidRepeats bool) {
	shared := 0
	for shared < min(len(path), len(w.open)) && path[shared] == w.open[shared] {
		shared++
	}
	first := key
	if shared < len(path) {
		first = update.EscapeKey(path[shared])
	}
	if avoidRepeats && w.keys[shared][first] {
		w.documents = w.finish()
		w.text, w.keys, shared = []byte("{"), []map[string]bool{{}}, 0
	}
	w.closeTo(shared)
	for _, name := range path[shared:] {
		w.writeKey(update.EscapeKey(name))
		w.text = append(w.text, '{')
		w.open = append(w.open, name)
		w.keys = append(w.keys, map[string]bool{})
	}
	w.writeKey(key)
	w.text = append(w.text, value...)
}

func (w *writer) writeKey(key string) {
	keys := w.keys[len(w.open)]
	if len(keys) > 0 {
		w.text = append(w.text, ',')
	}
	keys[key] = true
	w.text = append(w.text, syntax.Quote(key)...)
	w.text = append(w.text, ':')
}

func (w *writer) closeTo(depth int) {
	w.text = append(w.text, strings.Repeat("}", len(w.open)-depth)...)
	w.open = w.open[:depth]
	w.keys = w.keys[:depth+1]
}

func (w *writer) finish() []string {
	w.closeTo(0)
	return append(w.documents, string(append(w.text, '}')))
}
