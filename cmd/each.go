package cmd

import (
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"github.com/stateup/stateup/apply"
	"github.com/stateup/stateup/apply/txn"
	"github.com/stateup/stateup/cmd/internal/lines"
)

// recordKind is what --each takes a record to be.
type recordKind string

const (
	noRecords   recordKind = ""
	lineRecords recordKind = "line"
	jsonRecords recordKind = "json"
)

// streamOptions are the flags that take input bit by bit.
type streamOptions struct {
	each   recordKind
	follow bool
}

func (o *streamOptions) addStreamFlags(verb *cobra.Command) {
	kinds := []string{string(lineRecords), string(jsonRecords)}
	verb.Flags().Var(parsed{kind: strings.Join(kinds, "|"), set: func(text string) error {
		if !slices.Contains(kinds, text) {
			return errors.New("use one of " + strings.Join(kinds, ", "))
		}
		o.each = recordKind(text)
		return nil
	}}, "each", "run once for each record on standard input, which fills {{line}} or {{its.fields}}")
	completeFlag(verb, "each", cobra.FixedCompletions(kinds, cobra.ShellCompDirectiveNoFileComp))
	verb.Flags().BoolVarP(&o.follow, "follow", "f", false, "commit input as it arrives, holding no lock in between")
}

// checkStream checks those flags against the others, and against STATE.
func (o *streamOptions) checkStream(others *commitOptions, stateArg string) error {
	switch {
	case o.each != noRecords && stateArg == standardStream:
		return usageError("standard input cannot carry both the state and the records of --each")
	case !o.follow:
		return nil
	case others.output.given || others.dryRun || stateArg == standardStream:
		return usageError("--follow and --reply commit to STATE again and again, so they cannot go with -o, --dry-run or STATE -")
	case others.wait > 0:
		return usageError("--follow and --reply go on after a skipped document, so they have nothing to --wait for")
	}
	return nil
}

// repeater is --each: it fills a template with each record on standard input.
type repeater struct {
	*commit
	each     recordKind
	template *apply.Template
	// fields are where in a record the template's placeholders are.
	fields []apply.Path
}

// record is one line or one JSON value of the input.
type record struct {
	line  int
	value apply.Value // missing for a line that is not UTF-8
}

// records can be ranged over again. An error is the last item.
type records = iter.Seq2[record, error]

func (o *streamOptions) runEach(c *commit, template *apply.Template) error {
	r := repeater{commit: c, each: o.each, template: template}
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
	c.request.Documents = c.noteIfEmpty(r.fill(all))
	return c.run()
}

// field returns the place in a record that a placeholder names.
func (k recordKind) field(name string) (apply.Path, error) {
	switch {
	case k == jsonRecords:
		return apply.ParsePath(name)
	case name == "line":
		return apply.Path{}, nil
	}
	return nil, errors.New("--each line fills only {{line}}; give others with --arg, or use --each json")
}

func (r *repeater) followRecords() error {
	f := newFollower(r.commit)
	r.request.Unit = r.template.Len()
	err := f.readAll([]string{standardStream}, func(name string) intake {
		if r.each == lineRecords {
			return linesOf(name, func(block lines.Block) error { return f.commitBatch(r.fill(recordsInLines(block))) })
		}
		stream := apply.NewStream(name, apply.ParseOptions{Format: apply.Records})
		return documentsOf(stream, func(values []apply.Document) error {
			return f.commitBatch(r.fill(recordsInJSON(txn.List(values...))))
		})
	})
	if err != nil {
		return err
	}
	return f.finish()
}

func recordsInLines(block lines.Block) records {
	return func(yield func(record, error) bool) {
		for number, line := range block.All() {
			if line == "" {
				continue
			}
			next := record{line: number}
			if utf8.ValidString(line) {
				next.value = apply.StringValue(line)
			}
			if !yield(next, nil) {
				return
			}
		}
	}
}

func recordsInJSON(batch apply.Batch) records {
	return func(yield func(record, error) bool) {
		for values, err := range batch {
			if err != nil {
				yield(record{}, err)
				return
			}
			for i := range values {
				_, line := values[i].Start()
				if !yield(record{line: line, value: apply.RecordValue(&values[i])}, nil) {
					return
				}
			}
		}
	}
}

// fill returns the documents for all of the records.
func (r *repeater) fill(all records) apply.Batch {
	// Enough for the engine to look ahead, and few enough to stay in the processor's cache.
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

// fillOne queues a record's documents, or says why it has none.
func (r *repeater) fillOne(record record, values []apply.Value) error {
	if !record.value.Exists() {
		return errors.New("the line is not UTF-8")
	}
	for i, field := range r.fields {
		values[i] = record.value.Get(field)
		if !values[i].Exists() {
			return fmt.Errorf("the record has no %s", field)
		}
	}
	return r.template.Fill(stdinName, record.line, values)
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
