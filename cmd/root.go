// Package cmd is the stateup command line. It joins the language to the stores,
// and is the one place that prints and picks exit statuses.
package cmd

import (
	"errors"
	"io"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/stateup/stateup/apply"
)

// Version is the newest heading of CHANGELOG.md.
const Version = "0.2.0"

// Run runs one command line and returns its exit status.
func Run(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	// Go exits 2 on SIGQUIT or a crash, and 2 promises that nothing was written.
	debug.SetTraceback("crash")
	s := newSession(stdin, stdout, stderr)
	paceCollector()
	root := newRoot(s, args)
	root.SetArgs(protectNegativeNumbers(root, args))
	ran, err := root.ExecuteC()
	return s.finish(ran, s.withHint(ran, args, err))
}

// Manual returns the tree of commands, to make documentation from.
func Manual() *cobra.Command { return newRoot(newSession(nil, io.Discard, io.Discard), nil) }

const rootHelp = `stateup applies updates to JSON state files: under a lock, atomically, and
changing only the bytes that it must. An update is JSON laid over the state,
and may hold commands that act on the value that is already there.

STATE is a file, - for standard input, or @tenant/namespace/name in the store.
PATH is keys joined by dots, as in users.u7, .tags[0] or files["a.txt"]. In a key,
\. \[ and \\ are a dot, a bracket and a backslash. The root is . alone.

Exit status (after 1 to 4 the state is as it was, so it is safe to try again):
  0  done, perhaps with warnings
  1  error, or a warning under --strict
  2  wrong usage
  3  "no": every document was skipped, nothing to pop, or PATH is missing
  4  timed out waiting for the lock
  5  failed after the commit, or its outcome is unknown`

const rootExamples = `  stateup apply state.json '{"clicks": {"$int.add": 1}}'
  stateup int.add state.json 'keywords.{{word}}' 1 --arg word=node.js
  stateup get state.json clicks`

// newRoot builds only the verb that args start with, if they start with one:
// building all fifty would show in the time of a small call.
func newRoot(s *session, args []string) *cobra.Command {
	root := &cobra.Command{
		Use:           "stateup",
		Short:         "Apply updates to JSON state files, safely",
		Long:          rootHelp,
		Example:       rootExamples,
		Version:       Version,
		SilenceErrors: true,
		SilenceUsage:  true,

		DisableAutoGenTag: true,
	}
	root.SetOut(s.stdout)
	root.SetErr(s.log.Out)
	s.addFlags(root)
	useOverview(root)
	verbs := mainVerbs()
	rows := apply.Commands()
	for i := range rows {
		if rows[i].HasVerb() {
			verbs = append(verbs, oneCommandVerb(&rows[i]))
		}
	}
	if i := slices.IndexFunc(verbs, func(v verb) bool { return len(args) > 0 && v.name == args[0] }); i >= 0 {
		verbs = verbs[i : i+1]
	}
	for _, v := range verbs {
		if !root.ContainsGroup(v.group) {
			root.AddGroup(&cobra.Group{ID: v.group, Title: v.group})
		}
		command := v.build(s)
		command.GroupID = v.group
		root.AddCommand(command)
	}
	if len(args) > 0 && args[0] == "completion" { // by itself, cobra takes an unknown shell for a call for help
		root.InitDefaultCompletionCmd(args...)
		completion, _, _ := root.Find(args[:1])
		completion.RunE = func(*cobra.Command, []string) error { return errors.New("name a shell: bash, zsh, fish or powershell") }
	}
	return root
}

// mainVerbs are all but the commands, in the order of the help.
func mainVerbs() []verb {
	return []verb{
		{"apply", writingVerbs, newApply},
		{"pipe", writingVerbs, newPipe},
		{"edit", writingVerbs, newEdit},
		{"rm", writingVerbs, newRm},
		{"track", writingVerbs, newTrack},
		{"undo", writingVerbs, newUndo},
		{"get", readingVerbs, newGet},
		{"keys", readingVerbs, newKeys},
		{"len", readingVerbs, newLen},
		{"top", readingVerbs, newTop},
		{"ttl", readingVerbs, newTTL},
		{"stat", readingVerbs, newStat},
		{"diff", readingVerbs, newDiff},
		{"log", readingVerbs, newLog},
		{"ls", readingVerbs, newLs},
	}
}

type verb struct {
	name, group string
	build       func(*session) *cobra.Command
}

// runs adapts a verb's work to cobra. Errors from before it starts are cobra's
// own, and so are wrong usage.
func (s *session) runs(work func(args []string) error) func(*cobra.Command, []string) error {
	return func(_ *cobra.Command, args []string) error {
		for i := range args {
			args[i] = strings.TrimPrefix(args[i], notAFlag)
		}
		if err := s.start(); err != nil {
			return err
		}
		return work(args)
	}
}
