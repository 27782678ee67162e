package history

import (
	"errors"
	"iter"

	"github.com/stateup/stateup/apply"
)

// parse returns the entry's one document.
func (e entry) parse() ([]apply.Document, error) {
	options := apply.ParseOptions{Format: e.format, Trusted: true, CheckLiterals: e.isChecked}
	documents, err := apply.Parse("", e.document, options)
	if err != nil {
		return nil, e.cannotReplay(err)
	}
	return documents, nil
}

// isOrdinary reports whether the entry needs no options of its own to be parsed.
func (e entry) isOrdinary() bool { return e.format == apply.Update && !e.isChecked }

// documentQueue parses the documents of some commits ahead of their replay. Most
// go through one scan, which is far cheaper than a parse for each.
type documentQueue struct {
	next  func() ([]apply.Document, error, bool)
	stop  func()
	ready []apply.Document
}

// queueDocuments returns a queue, which must be stopped.
func queueDocuments(commits []commit) *documentQueue {
	var text []byte
	if len(commits) > 0 {
		text = make([]byte, 0, commits[len(commits)-1].end)
	}
	for _, c := range commits {
		for _, e := range c.entries {
			if e.isOrdinary() {
				text = append(text, e.document...)
				text = append(text, '\n')
			}
		}
	}
	q := &documentQueue{}
	q.next, q.stop = iter.Pull2(apply.Scan("", text, apply.ParseOptions{Trusted: true}))
	return q
}

// take must be given the entries in order. Its result is valid until the next call.
func (q *documentQueue) take(e entry) ([]apply.Document, error) {
	if !e.isOrdinary() {
		return e.parse()
	}
	for len(q.ready) == 0 {
		documents, err, more := q.next()
		if !more {
			err = errors.New("it has no document")
		}
		if err != nil {
			return nil, e.cannotReplay(err)
		}
		q.ready = documents
	}
	document := q.ready[:1]
	q.ready = q.ready[1:]
	return document, nil
}
