package cmd

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/stateup/stateup/apply"
)

func newTTL(s *session) *cobra.Command {
	return newReadVerb(s, &cobra.Command{
		Use:     "ttl STATE PATH",
		Short:   "Print the seconds until a member's own deadline, rounded up, or null",
		Example: "  stateup ttl state.json status",
	}, 2, func(r reading) error {
		return s.view(r.location, func(state *apply.State) error {
			value, err := r.value(state)
			if err != nil {
				return err
			}
			deadline, expires := state.Deadline(value)
			if !expires {
				return s.print([]byte("null\n"))
			}
			// Not a Duration, which ends at 292 years.
			return s.print(fmt.Appendln(nil, (deadline.UnixMilli()-state.Now().UnixMilli()+999)/1000))
		})
	})
}
