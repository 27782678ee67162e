package cmd

import (
	"bufio"
	"strings"
	"time"

	"github.com/stateup/stateup/apply"
	"github.com/stateup/stateup/apply/store"
	"github.com/stateup/stateup/apply/txn"
	"github.com/stateup/stateup/cmd/internal/jsonout"
	"github.com/stateup/stateup/cmd/internal/lines"
	"github.com/stateup/stateup/cmd/internal/terminal"
)

// replier is apply --reply: a line of JSON in answer to each line of input.
type replier struct {
	*follower
	options apply.ParseOptions
	out     *bufio.Writer
	// warnings reads the JSON lines that the last commit's warnings were spooled as.
	warnings *bufio.Reader
}

// question is a line of input that is not blank.
type question struct {
	line int
	// malformed is why it holds no document, if it does not.
	malformed error
}

func reply(c *commit, sources []string, options apply.ParseOptions) error {
	r := replier{
		follower: newFollower(c),
		options:  options,
		out:      bufio.NewWriterSize(c.stdout, 64<<10),
		warnings: bufio.NewReader(nil),
	}
	c.request.Grouping = txn.Separately
	c.request.SkipOK = true // "skipped" is an answer like any other
	c.events = newEvents(c.log, c.log.Out)
	c.events.keepsWarnings = true // in an answer they are data, which -q leaves alone
	c.events.warningLine = terminal.WarningJSON
	c.request.Listener = c.events
	return r.readAll(sources, func(name string) intake {
		return linesOf(name, func(block lines.Block) error { return r.answerAll(name, block) })
	})
}

// maxGroup bounds the lines in one commit. Each takes far more memory than its text
// until it is answered, and by then a commit's own cost is spread thin anyway.
const maxGroup = 16_384

func (r *replier) answerAll(source string, block lines.Block) error {
	var questions []question
	var documents []apply.Document
	for number, line := range block.All() {
		if strings.Trim(line, " \t\r") == "" {
			continue
		}
		document, malformed := apply.ParseLine(source, number, []byte(line), r.options)
		questions = append(questions, question{line: number, malformed: malformed})
		if malformed == nil {
			documents = append(documents, document)
		}
		if len(questions) == maxGroup {
			if err := r.answerGroup(source, questions, documents); err != nil {
				return err
			}
			questions, documents = nil, nil
		}
	}
	if len(questions) == 0 {
		return nil
	}
	return r.answerGroup(source, questions, documents)
}

// answerGroup commits the documents in some lines, and only then answers them.
func (r *replier) answerGroup(source string, questions []question, documents []apply.Document) error {
	var result txn.Result
	r.events.Reset()
	if len(documents) > 0 {
		r.receipt = func(txn.Result) string { return lastLineCommitted(source, questions[len(questions)-1].line) }
		r.request.Documents = txn.List(documents...)
		started := time.Now()
		var err error
		if result, err = r.executeAndCount(); err != nil {
			return err
		}
		r.request.Checks = nil // they catch a mistyped PATH, and must not let one sender end the rest
		r.expectNextRound(len(questions), time.Since(started))
	}
	if err := r.events.printChanges(); err != nil {
		return err
	}
	return r.print(questions, result.Answers)
}

// expectNextRound lets the senders who are about to be answered share the next
// commit with those who wait already. Otherwise the first of them to come back
// starts it, and they split for good into two groups that take turns.
func (r *replier) expectNextRound(answered int, commitTime time.Duration) {
	r.awaited = answered + r.input.lineCount()
	r.patience = min(commitTime/2, 10*time.Millisecond)
}

// print prints a line for each question. answers are for those that were not malformed.
func (r *replier) print(questions []question, answers []txn.Answer) error {
	r.warnings.Reset(r.events.warnings.Reader())
	for _, q := range questions {
		answer := txn.Answer{Status: txn.Refused, Failure: q.malformed}
		if q.malformed == nil {
			answer, answers = answers[0], answers[1:]
		}
		line, err := r.format(q.line, answer)
		if err != nil {
			return err
		}
		r.out.WriteString(line)
		r.out.WriteString("\n")
	}
	return store.Failed("cannot print", r.out.Flush())
}

func (r *replier) format(line int, answer txn.Answer) (string, error) {
	warnings := make([]string, answer.Warned)
	for i := range warnings {
		warning, err := r.warnings.ReadString('\n')
		if err != nil {
			return "", store.Failed("cannot read the warnings back", err)
		}
		warnings[i] = strings.TrimSuffix(warning, "\n")
	}
	var object jsonout.Object
	object.SetInt("line", line)
	object.SetString("status", answer.Status.String())
	if answer.Status == txn.Refused {
		object.SetString("error", refusal(answer.Failure))
		return string(object), nil
	}
	values := make([]string, len(answer.Values))
	for i, value := range answer.Values {
		values[i] = value.String()
	}
	object.SetRaw("warnings", jsonout.List(warnings))
	object.SetRaw("values", jsonout.List(values))
	return string(object), nil
}

// refusal words a failure without its line, which the answer gives already.
func refusal(failure error) string {
	place, message := terminal.Locate(failure)
	if len(place.Path) > 0 {
		return place.Path.String() + ": " + message
	}
	return message
}
