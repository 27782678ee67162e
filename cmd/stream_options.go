package cmd

import (
	"github.com/spf13/cobra"
)

// streamOptions are the flags that take input bit by bit.
type streamOptions struct {
	each   recordKind
	follow bool
}

func (o *streamOptions) addStreamFlags(verb *cobra.Command) {
	kinds := []string{string(lineRecords), string(jsonRecords)}
	addChoice(verb, verb.Flags(), "each", "run once for each record on standard input, which fills {{line}} or {{its.fields}}", "",
		kinds, func(i int) { o.each = recordKind(kinds[i]) })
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
