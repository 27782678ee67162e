package cmd

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/stateup/stateup/apply"
)

// Completion never reports an error: it just has nothing to offer.

const maxCompletions = 1000

func completeFlag(verb *cobra.Command, name string, complete cobra.CompletionFunc) {
	cobra.CheckErr(verb.RegisterFlagCompletionFunc(name, complete))
}

func (s *session) completeName(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	s.isCompleting = true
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
	s.isCompleting = true
	if len(args) == 0 || s.start() != nil {
		return nil, directive
	}
	l, err := s.locate(args[0])
	if err != nil || l.readsOnce() {
		return nil, directive
	}
	parent, before, ok := splitLastKey(typed)
	if !ok {
		return nil, directive
	}
	s.log.Quiet = true
	err = s.handle(l).View(s.ctx(), func(state *apply.State) error {
		paths = nil
		for key, member := range state.Get(parent).Members() {
			path := before + spellKey(key)
			if !strings.HasPrefix(path, typed) {
				continue
			}
			paths = append(paths, path)
			if member.IsContainer() {
				directive |= cobra.ShellCompDirectiveNoSpace // a dot may follow
			}
			if len(paths) == maxCompletions {
				break
			}
		}
		return nil
	})
	if err != nil {
		return nil, directive
	}
	return paths, directive
}

// splitLastKey finds the key that is being typed. It returns the path of its
// container, and the text before it, which a completion must keep as it is.
func splitLastKey(typed string) (parent apply.Path, before string, ok bool) {
	const probe = "x"
	for end := len(typed); end >= 0; end-- {
		if end > 0 && typed[end-1] != '.' {
			continue
		}
		// Only after a dot that separates keys does the probe come out as a key.
		path, err := apply.ParsePath(typed[:end] + probe)
		if err == nil && path[len(path)-1] == probe {
			return path[:len(path)-1], typed[:end], true
		}
	}
	return nil, "", false
}

// spellKey returns key as it is written after a dot.
func spellKey(key string) string {
	spelling := strings.TrimPrefix(apply.Path{"parent", key}.String(), "parent")
	return strings.TrimPrefix(spelling, ".")
}
