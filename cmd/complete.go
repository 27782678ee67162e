package cmd

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/stateup/stateup/apply"
	"github.com/stateup/stateup/cmd/internal/terminal"
)

// Completion never reports an error: it just has nothing to offer.

const maxCompletions = 1000

func completeFlag(verb *cobra.Command, name string, complete cobra.CompletionFunc) {
	cobra.CheckErr(verb.RegisterFlagCompletionFunc(name, complete))
}

func (s *session) completeName(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	_ = s.start()
	names, _ := s.names(typed)
	return names, cobra.ShellCompDirectiveNoFileComp
}

func (s *session) completeState(verb *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	if strings.HasPrefix(typed, "@") {
		return s.completeName(verb, args, typed)
	}
	return nil, cobra.ShellCompDirectiveDefault
}

func (s *session) completeStateThenPath(verb *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	switch len(args) {
	case 0:
		return s.completeState(verb, args, typed)
	case 1:
		return s.completePath(verb, args, typed)
	}
	return nil, cobra.ShellCompDirectiveNoFileComp
}

// completePath offers the members of the container that is being typed.
func (s *session) completePath(_ *cobra.Command, args []string, typed string) (paths []string, directive cobra.ShellCompDirective) {
	directive = cobra.ShellCompDirectiveNoFileComp
	if len(args) == 0 || typed == "." || s.start() != nil {
		return nil, directive
	}
	l, err := s.locate(args[0])
	if err != nil || l.readsOnce() {
		return nil, directive
	}
	path := apply.ParsePath(typed)
	parent, start := path[:len(path)-1], path[len(path)-1]
	s.log.Quiet = true
	err = s.handle(l).View(s.ctx(), func(state *apply.State) error {
		paths = nil
		for _, key := range state.Get(parent).Keys() {
			if !strings.HasPrefix(key, start) || key != terminal.OneLine(key) || len(paths) == maxCompletions {
				continue
			}
			child := slices.Concat(parent, apply.Path{key})
			paths = append(paths, child.String())
			if state.Get(child).IsContainer() {
				directive |= cobra.ShellCompDirectiveNoSpace // a dot may follow
			}
		}
		return nil
	})
	if err != nil {
		return nil, directive
	}
	return paths, directive
}
