package cmd

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/stateup/stateup/apply"
)

func newLen(s *session) *cobra.Command {
	return newReadVerb(s, &cobra.Command{
		Use:     "len STATE [PATH]",
		Short:   "Print the size of a list, set, object or string; 0 if missing",
		Example: "  stateup len state.json tags",
	}, 1, func(r reading) error {
		return s.show(r.location, func(state *apply.State) ([]byte, error) {
			value, err := r.find(state)
			if err != nil {
				return nil, err
			}
			length, err := value.Len()
			if err != nil {
				return nil, r.failed("len", err)
			}
			return fmt.Appendln(nil, length), nil
		})
	})
}
