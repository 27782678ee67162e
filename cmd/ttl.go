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
		return s.show(r.location, func(state *apply.State) ([]byte, error) {
			if _, err := r.value(state); err != nil {
				return nil, err
			}
			deadline, expires := state.Deadline(r.path.Keys())
			if !expires {
				return []byte("null\n"), nil
			}
			// Not a Duration, which ends at 292 years.
			milliseconds := deadline.UnixMilli() - state.Now().UnixMilli()
			return fmt.Appendln(nil, (milliseconds+999)/1000), nil
		})
	})
}
