package cmd

import (
	"github.com/spf13/cobra"

	"github.com/stateup/stateup/apply"
)

// commitOptions are the flags of every verb that writes.
type commitOptions struct {
	strict, skipOK, dryRun, raw bool
	pretty, compact, sortKeys   bool
	output, explain             *string
	prints                      []printRequest
}

type printRequest struct {
	path string
	old  bool
}

func (o *commitOptions) addFlags(s *session, verb *cobra.Command) {
	optional := func(kind string, into **string) parsed {
		return parsed{kind: kind, set: func(text string) error {
			*into = &text
			return nil
		}}
	}
	printing := func(old bool) parsed {
		return parsed{kind: "PATH", set: func(path string) error {
			o.prints = append(o.prints, printRequest{path, old})
			return nil
		}}
	}
	flags := verb.Flags()
	s.addVariableFlags(flags)
	flags.VarP(optional("FILE", &o.output), "output", "o", "write the result there (- for standard output) and leave STATE alone")
	flags.BoolVarP(&o.dryRun, "dry-run", "n", false, "write nothing; implies --explain")
	flags.VarPF(optional("PATH", &o.explain), "explain", "", "print each change at, above or below PATH").NoOptDefVal = "."
	flags.Var(printing(false), "print", "print this value as the commit left it; repeatable")
	flags.Var(printing(true), "print-old", "print this value as the commit found it; repeatable")
	flags.BoolVarP(&o.raw, "raw", "r", false, "print strings bare")
	flags.BoolVar(&o.pretty, "pretty", false, "lay the whole result out indented by two spaces")
	flags.BoolVar(&o.compact, "compact", false, "lay the whole result out on one line")
	flags.BoolVar(&o.sortKeys, "sort-keys", false, "lay the whole result out with sorted keys")
	for _, name := range []string{"explain", "print", "print-old"} {
		completeFlag(verb, name, s.completePath)
	}
}

// newCommit checks the flags against each other and against STATE.
func (o *commitOptions) newCommit(s *session, stateArg string) (*commit, error) {
	if o.pretty && o.compact {
		return nil, usageError("--pretty and --compact contradict each other")
	}
	c := &commit{session: s, commitOptions: o, layout: apply.Layout{SortKeys: o.sortKeys}}
	if o.pretty {
		c.layout.Spacing = apply.Pretty
	} else if o.compact {
		c.layout.Spacing = apply.Compact
	}
	var err error
	if c.from, err = s.locate(stateArg); err != nil {
		return nil, err
	}
	if c.to = c.from; o.output != nil {
		switch *o.output {
		case "":
			return nil, usageError("-o is empty; is a shell variable unset?")
		case "/dev/stdout":
			*o.output = standardStream
		}
		if c.to, err = s.locate(*o.output); err != nil {
			return nil, err
		}
	}
	if c.printsState() && len(o.prints) > 0 {
		return nil, usageError("--print and --print-old need standard output, which carries the state here; add -o FILE")
	}
	if o.explain != nil {
		if c.explainPath, err = s.path(*o.explain); err != nil {
			return nil, err
		}
	} else if o.dryRun {
		c.explainPath = apply.Path{}
	}
	for _, request := range o.prints {
		path, err := s.path(request.path)
		if err != nil {
			return nil, err
		}
		c.printPaths = append(c.printPaths, path)
	}
	return c, nil
}
