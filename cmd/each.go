package cmd

import (
	"errors"
	"fmt"
	"maps"
	"strings"

	"github.com/stateup/stateup/apply"
	"github.com/stateup/stateup/apply/txn"
	"github.com/stateup/stateup/cmd/internal/lines"
)

// repeater is --each: it fills a template with each record on standard input.
type repeater struct {
	*commit
	each     recordKind
	template *apply.Template
	// fields are where in a record the template's placeholders are.
	fields []apply.Path
	// review, if set, is asked about each record.
	review reviewer
}

// reviewer sees the state as the earlier records left it, and a record's fields
// among the variables. It refuses the record, or returns the template to fill: the
// usual one, or another with as many documents and no open placeholder.
type reviewer func(*apply.State, apply.Variables) (*apply.Template, error)

func (o *streamOptions) runEach(c *commit, template *apply.Template, review reviewer) error {
	r := repeater{commit: c, each: o.each, template: template, review: review}
	for _, name := range template.Names() {
		field, err := o.each.field(name)
		if err != nil {
			return usageError("{{%s}} has no value: %w", name, err)
		}
		r.fields = append(r.fields, field)
	}
	if o.follow {
		return r.followRecords()
	}
	data, err := c.readArgument(stdinName, standardStream, apply.MaxSize)
	if err != nil {
		return err
	}
	all := recordsInLines(lines.Whole(data))
	if o.each == jsonRecords {
		all = recordsInJSON(apply.Scan(stdinName, data, apply.ParseOptions{Format: apply.Records}))
	}
	c.request.Prepare = func(state *apply.State) (apply.Batch, error) {
		return c.noteIfEmpty(r.fill(all, state), noRecordsMessage), nil
	}
	return c.run()
}

func (r *repeater) followRecords() error {
	f := newFollower(r.commit)
	r.request.Unit = r.template.Len()
	commitRecords := func(all records) error {
		r.request.Prepare = func(state *apply.State) (apply.Batch, error) { return r.fill(all, state), nil }
		return f.commitRequest()
	}
	err := f.readAll([]string{standardStream}, func(name string) intake {
		if r.each == lineRecords {
			return linesOf(name, func(block lines.Block) error { return commitRecords(recordsInLines(block)) })
		}
		stream := apply.NewStream(name, apply.ParseOptions{Format: apply.Records})
		return documentsOf(stream, func(values []apply.Document) error {
			return commitRecords(recordsInJSON(txn.List(values...)))
		})
	})
	if err != nil {
		return err
	}
	return f.finish(noRecordsMessage)
}

// fill returns the documents for all of the records, to be applied to state.
func (r *repeater) fill(all records, state *apply.State) apply.Batch {
	if r.review != nil {
		return r.fillInTurn(all, state)
	}
	// Enough to spread the cost of a slice, and few enough to stay in the processor's cache.
	const recordsPerSlice = 512
	return func(yield func([]apply.Document, error) bool) {
		r.template.Take() // an earlier run may have been cut short
		values := make([]apply.Value, len(r.fields))
		queued := 0
		for record, err := range all {
			if err != nil {
				yield(nil, err)
				return
			}
			problem := r.fillOne(record, values)
			queued++
			if problem == nil && queued < recordsPerSlice {
				continue
			}
			// The earlier records go first, so that warnings stay in order.
			if !yield(r.template.Take(), nil) {
				return
			}
			queued = 0
			if problem == nil {
				continue
			}
			if err := r.passOver(record, problem); err != nil {
				yield(nil, err)
				return
			}
		}
		yield(r.template.Take(), nil)
	}
}

// fillInTurn is fill for a reviewer: each record is applied before the next is seen.
func (r *repeater) fillInTurn(all records, state *apply.State) apply.Batch {
	return func(yield func([]apply.Document, error) bool) {
		names := r.template.Names()
		values := make([]apply.Value, len(names))
		variables := maps.Clone(r.variables)
		documentsFor := func(record record) ([]apply.Document, error) {
			if err := r.pick(record, values); err != nil {
				return nil, err
			}
			for i, name := range names {
				variables[name] = values[i]
			}
			template, err := r.review(state, variables)
			if err != nil {
				return nil, err
			}
			err = template.Fill(stdinName, record.line, values)
			return template.Take(), err
		}
		for record, err := range all {
			if err != nil {
				yield(nil, err)
				return
			}
			documents, problem := documentsFor(record)
			if problem != nil {
				err = r.passOver(record, problem)
			}
			if !yield(documents, err) || err != nil {
				return
			}
		}
	}
}

// fillOne queues a record's documents, or says why it has none.
func (r *repeater) fillOne(record record, values []apply.Value) error {
	if err := r.pick(record, values); err != nil {
		return err
	}
	return r.template.Fill(stdinName, record.line, values)
}

// pick puts a record's fields in values.
func (r *repeater) pick(record record, values []apply.Value) error {
	if !record.value.Exists() {
		return errors.New("the line is not UTF-8")
	}
	for i, field := range r.fields {
		values[i] = record.value.Get(field)
		if !values[i].Exists() {
			return fmt.Errorf("the record has no %s", field)
		}
	}
	return nil
}

// passOver warns of a record that cannot be used. If the call is strict, that fails it.
func (r *repeater) passOver(record record, problem error) error {
	place := fmt.Sprintf("%s:%d: ", stdinName, record.line)
	warning := apply.Warning{
		Place:   apply.Place{Source: stdinName, Line: record.line},
		Message: strings.TrimPrefix(problem.Error(), place),
	}
	r.events.Warning(warning)
	if r.request.Strict {
		return &txn.StrictError{Warning: warning}
	}
	return nil
}
