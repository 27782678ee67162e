package cmd

import (
	"errors"
	"iter"
	"strings"
	"unicode/utf8"

	"github.com/stateup/stateup/apply"
	"github.com/stateup/stateup/cmd/internal/lines"
)

// recordKind is what --each takes a record to be.
type recordKind string

const (
	noRecords   recordKind = ""
	lineRecords recordKind = "line"
	jsonRecords recordKind = "json"
)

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

// record is one line or one JSON value of the input.
type record struct {
	line  int
	value apply.Value // missing for a line that is not UTF-8
}

// records can be ranged over again. An error is the last item.
type records = iter.Seq2[record, error]

func recordsInLines(block lines.Block) records {
	return func(yield func(record, error) bool) {
		// Past the first, lines of UTF-16 can pass for UTF-8 with a NUL beside each letter.
		if block.Before == 0 && (strings.HasPrefix(block.Text, "\xFF\xFE") || strings.HasPrefix(block.Text, "\xFE\xFF")) {
			yield(record{}, errors.New(stdinName+" is UTF-16, and --each line takes UTF-8; convert it, as with iconv -f UTF-16 -t UTF-8"))
			return
		}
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
