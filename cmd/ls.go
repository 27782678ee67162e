package cmd

import (
	"strings"

	"github.com/spf13/cobra"
)

func newLs(s *session) *cobra.Command {
	return &cobra.Command{
		Use:               "ls [PREFIX]",
		Short:             "List the named states in the store",
		Example:           "  stateup ls @acme/",
		Args:              between(0, 1),
		ValidArgsFunction: s.completeName,
		RunE: s.runs(func(args []string) error {
			names, err := s.names(argOr(args, 0, ""))
			if err != nil || len(names) == 0 {
				return err
			}
			return s.print([]byte(strings.Join(names, "\n") + "\n"))
		}),
	}
}

// names returns the names that start with prefix, whose @ may be left out.
func (s *session) names(prefix string) ([]string, error) {
	if err := s.openStore(); err != nil {
		return nil, err
	}
	found, err := s.store.List(s.ctx(), strings.TrimPrefix(prefix, "@"))
	names := make([]string, len(found))
	for i, name := range found {
		names[i] = name.String()
	}
	return names, err
}
