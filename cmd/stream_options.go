package cmd

import (
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"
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
