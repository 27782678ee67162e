package cmd

import (
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/stateup/stateup/apply"
	"github.com/stateup/stateup/apply/store/file"
	"github.com/stateup/stateup/apply/txn"
)

// commitOptions are the flags of every verb that writes.
type commitOptions struct {
	strict, skipOK, dryRun, raw bool
	pretty, compact, sortKeys   bool
	output, explain             optionalText
	label                       string
	wait                        time.Duration
	prints                      []printFlag
}

// printFlag is one --print or --print-old.
type printFlag struct {
	path string
	old  bool
}

func (o *commitOptions) addFlags(s *session, verb *cobra.Command) {
	printing := func(old bool) parsed {
		return parsed{kind: "PATH", set: func(path string) error {
			o.prints = append(o.prints, printFlag{path, old})
			return nil
		}}
	}
	flags := verb.Flags()
	s.addVariableFlags(flags)
	flags.VarP(o.output.flag("FILE"), "output", "o", "write the result there (- for standard output) and leave STATE alone")
	flags.BoolVarP(&o.dryRun, "dry-run", "n", false, "write nothing; implies --explain")
	flags.VarPF(o.explain.flag("PATH"), "explain", "", "print each change at, above or below PATH").NoOptDefVal = "."
	flags.Var(printing(false), "print", "print this value as the commit left it; repeatable")
	flags.Var(printing(true), "print-old", "print this value as the commit found it; repeatable")
	flags.BoolVarP(&o.raw, "raw", "r", false, "print strings bare")
	flags.Var(labelFlag(&o.label), "label", "say who sends this, in warnings and in the history (or set STATEUP_LABEL)")
	flags.BoolVar(&o.pretty, "pretty", false, "lay the whole result out indented by two spaces")
	flags.BoolVar(&o.compact, "compact", false, "lay the whole result out on one line")
	flags.BoolVar(&o.sortKeys, "sort-keys", false, "lay the whole result out with sorted keys")
	for _, name := range []string{"explain", "print", "print-old"} {
		completeFlag(verb, name, s.completePath)
	}
}

// newCommit checks the flags against each other and against STATE.
func (o *commitOptions) newCommit(s *session, stateArg string) (*commit, error) {
	if o.wait > 0 && o.output.given {
		return nil, usageError("--wait cannot go with -o, which writes whatever the answer is")
	}
	request, err := o.newRequest(s)
	if err != nil {
		return nil, err
	}
	from, err := s.locate(stateArg)
	if err != nil {
		return nil, err
	}
	to, err := o.destination(s, from)
	if err != nil {
		return nil, err
	}
	c := &commit{session: s, commitOptions: o, from: from, to: to, request: request, receipt: committedOnce}
	if c.printsState() && len(o.prints) > 0 {
		return nil, usageError("--print and --print-old need standard output, which carries the state here; add -o FILE")
	}
	if request.Layout != (apply.Layout{}) && c.overwritesSource() {
		c.request.Checks = append(c.request.Checks, checkNoComments(from.name))
	}
	explanation := s.stdout
	if c.printsState() || len(o.prints) > 0 {
		explanation = s.log.Out
	}
	c.events = newEvents(s.log, explanation)
	c.request.Listener = c.events
	return c, nil
}

// overwritesSource reports whether the result replaces STATE, also by -o under any of its names.
func (c *commit) overwritesSource() bool {
	if c.inPlace() {
		return true
	}
	return c.from.kind != inStream && c.to.kind != inStream && c.from.stored.Identity() == c.to.stored.Identity()
}

// checkNoComments refuses to lay a state out anew if that would lose its comments.
func checkNoComments(name string) txn.Check {
	return txn.Check{Before: func(state *apply.State) error {
		if !state.HasComments() {
			return nil
		}
		return fmt.Errorf("%s has comments, which --pretty, --compact and --sort-keys would lose; leave the flag out, or write plain JSON elsewhere with -o FILE", name)
	}}
}

// newRequest returns a request that lacks only its documents.
func (o *commitOptions) newRequest(s *session) (txn.Request, error) {
	label, err := labelOrDefault(o.label)
	if err != nil {
		return txn.Request{}, err
	}
	request := txn.Request{
		Label:   label,
		Strict:  o.strict,
		SkipOK:  o.skipOK,
		Explain: o.explain.given || o.dryRun,
		Layout:  apply.Layout{SortKeys: o.sortKeys},
	}
	switch {
	case o.pretty && o.compact:
		return txn.Request{}, usageError("--pretty and --compact contradict each other")
	case o.pretty:
		request.Layout.Spacing = apply.Pretty
	case o.compact:
		request.Layout.Spacing = apply.Compact
	}
	if o.explain.given {
		path, err := s.path(o.explain.text)
		if err != nil {
			return txn.Request{}, err
		}
		request.ExplainAt = path.Keys()
		request.Checks = append(request.Checks, checkReported(path))
	}
	for _, flag := range o.prints {
		path, err := s.path(flag.path)
		if err != nil {
			return txn.Request{}, err
		}
		request.Reads = append(request.Reads, txn.Read{Path: path.Keys(), Before: flag.old})
		request.Checks = append(request.Checks, checkReported(path))
	}
	return request, nil
}

// destination returns where the result goes.
func (o *commitOptions) destination(s *session, from location) (location, error) {
	if !o.output.given {
		return from, nil
	}
	arg := o.output.text
	switch arg {
	case "":
		return location{}, usageError("-o is empty; is a shell variable unset?")
	case "/dev/stdout":
		arg = standardStream
	}
	to, err := s.locate(arg)
	if err != nil {
		return location{}, err
	}
	if to.kind == inFile {
		to.stored = file.Output(arg, from.filePath())
	}
	return to, nil
}
