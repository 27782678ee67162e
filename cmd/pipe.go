package cmd

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/stateup/stateup/apply"
	"github.com/stateup/stateup/cmd/internal/child"
)

func newPipe(s *session) *cobra.Command {
	var o commitOptions
	verb := &cobra.Command{
		Use:   "pipe STATE [PATH] -- COMMAND...",
		Short: "Change a value with any program, under the lock",
		Long: `Run COMMAND once, under the lock and without a shell. It gets the value as JSON
(null if it is missing), and must print one JSON value. Only the differences are
written, so everything else keeps its layout, comments and deadlines. If COMMAND
fails or prints anything else, nothing is written.`,
		Example: `  stateup pipe state.json interest -- jq 'map_values(. * .)'
  stateup pipe state.json status -n -- tr a-z A-Z`,
		Args:              checkPipeArguments,
		ValidArgsFunction: s.completeStateThenPath,
	}
	verb.RunE = s.runs(func(args []string) error {
		dash := verb.ArgsLenAtDash()
		return runPipe(s, &o, args[:dash], args[dash:])
	})
	o.addFlags(s, verb)
	return verb
}

func checkPipeArguments(verb *cobra.Command, args []string) error {
	dash := verb.ArgsLenAtDash()
	switch {
	case dash < 0:
		return fmt.Errorf("put -- before COMMAND; the usage is: stateup %s", verb.Use)
	case dash == len(args):
		return fmt.Errorf("COMMAND is missing; the usage is: stateup %s", verb.Use)
	case args[dash] == "":
		return errors.New("COMMAND is empty; is a shell variable unset?")
	}
	return between(1, 2)(verb, args[:dash])
}

// piping is one call of pipe.
type piping struct {
	*commit
	path apply.TypedPath
	argv []string

	// What COMMAND got and gave, once it has run. A store may start a commit
	// again, but COMMAND may have effects of its own, and runs only once.
	input  []byte
	output apply.Value
}

func runPipe(s *session, o *commitOptions, args, argv []string) error {
	path, err := s.path(argOr(args, 1, "."))
	if err != nil {
		return err
	}
	c, err := o.newCommit(s, args[0])
	if err != nil {
		return err
	}
	p := piping{commit: c, path: path, argv: argv}
	c.failOnFirstWarning()
	c.request.Computed = true
	c.request.Prepare = p.prepare
	return c.run()
}

// prepare returns the difference that COMMAND makes to the value.
func (p *piping) prepare(state *apply.State) (apply.Batch, error) {
	if err := checkReplaceable(p.path, state); err != nil {
		return nil, err
	}
	text, err := state.Get(p.path.Keys()).JSON(apply.Compact)
	if err != nil {
		return nil, err
	}
	input := append(text, []byte("\n")).Bytes()
	if !p.output.Exists() {
		p.input = input
		if p.output, err = p.runCommand(input); err != nil {
			return nil, fmt.Errorf("%w; nothing was written", err)
		}
	}
	if !bytes.Equal(input, p.input) {
		return nil, fmt.Errorf("%s: %s changed while %s ran, by a writer that did not wait for the lock; nothing was written", p.from.name, p.path.Keys(), p.argv[0])
	}
	if err := p.checkNotRounded(state); err != nil {
		return nil, err
	}
	// Programs such as jq respell numbers that they only pass on.
	return replacement(state, p.path.Keys(), p.output, false)
}

// checkNotRounded refuses a change to PATH's own number that would be forgiven as
// rounding. That number was not merely passed on, so doing nothing is no answer.
func (p *piping) checkNotRounded(state *apply.State) error {
	old := state.Get(p.path.Keys())
	if old.Kind() != apply.Number || p.output.Kind() != apply.Number || old.Equal(p.output) {
		return nil
	}
	difference, err := state.DiffValue(p.path.Keys(), p.output, false)
	if err != nil || len(difference.Changes) > 0 {
		return err
	}
	return fmt.Errorf("%s turned %s into %s, which may be only rounding, so nothing was written; int.add and value.set are exact", p.argv[0], preview(old), preview(p.output))
}

func (p *piping) runCommand(input []byte) (apply.Value, error) {
	filter := child.Filter{Argv: p.argv, Stderr: p.log.Out}
	if !p.dryRun && !p.printsState() {
		filter.Environment = []string{heldSetting(p.to.stored)}
	}
	p.log.StopProgress() // the terminal is COMMAND's now
	output, err := filter.Run(p.ctx(), input)
	if err != nil {
		return apply.Value{}, err
	}
	output = strings.TrimPrefix(output, "\uFEFF") // as .NET and PowerShell print
	if strings.TrimSpace(output) == "" {
		return apply.Value{}, fmt.Errorf("%s printed nothing, where it must print the new value", p.argv[0])
	}
	return parseInline("the output of "+p.argv[0], output)
}
