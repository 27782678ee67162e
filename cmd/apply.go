package cmd

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/stateup/stateup/apply"
	"github.com/stateup/stateup/cmd/internal/terminal"
)

type applyOptions struct {
	commitOptions
	streamOptions
	reply  bool
	format apply.Format
}

func newApply(s *session) *cobra.Command {
	var o applyOptions
	verb := &cobra.Command{
		Use:   "apply STATE [UPDATE...]",
		Short: "Apply updates in one atomic commit",
		Long: `Apply updates to a state in one atomic commit. A missing state is created.

UPDATE is inline JSON (it starts with { or [), a file, or - for standard input,
which is also read when there is no UPDATE. Each holds any number of documents,
one after another or in a list. If any is not JSON, nothing is written.

A command that fails is a warning, and the rest applies. A document whose
conditions are not all true is skipped. "stateup --help" lists the commands;
in an update, each is written with a $ before it.`,
		Example: `  stateup apply state.json '{"clicks": {"$int.add": 1}}'
  stateup apply state.json '{"history": {"$list.append": 7, "$list.trim": -100}}'
  stateup apply state.json '{"clicks": {"$value.set": 0}}' --print-old clicks
  stateup apply state.json log.ndjson --dry-run --explain=interest.golang
  stateup apply state.json log.ndjson -o out.json --strict --pretty
  stateup apply state.json --follow < log.ndjson
  stateup apply state.json --reply --print clicks < log.ndjson
  echo '{"page": "/a"}' | stateup apply state.json '{"views": {"{{page}}": {"$int.add": 1}}}' --each json`,
		Args:              between(1, -1),
		ValidArgsFunction: s.completeState,
		RunE:              s.runs(func(args []string) error { return runApply(s, &o, args[0], args[1:]) }),
	}
	o.addFlags(s, verb)
	addWaitFlag(verb, &o.wait)
	flags := verb.Flags()
	flags.BoolVar(&o.strict, "strict", false, "all or nothing: any warning aborts the commit")
	flags.BoolVar(&o.skipOK, "skip-ok", false, "exit 0 even if conditions skipped every document")
	o.addStreamFlags(verb)
	flags.BoolVar(&o.reply, "reply", false, "--follow, with a line of JSON in answer to each line once it is on disk")
	addChoice(verb, flags, "type", "what the documents are: updates, RFC 7396 or RFC 6902", "update",
		[]string{apply.Update: "update", apply.MergePatch: "merge-patch", apply.JSONPatch: "json-patch"},
		func(i int) { o.format = apply.Format(i) })
	return verb
}

func runApply(s *session, o *applyOptions, stateArg string, sources []string) error {
	o.follow = o.follow || o.reply
	if o.each != noRecords && (len(sources) == 0 || slices.Contains(sources, standardStream)) {
		return usageError("with --each, standard input carries the records; give the update as an argument")
	}
	if len(sources) == 0 {
		if terminal.Is(s.stdin) {
			return usageError("there is no update; give inline JSON or a file, or pipe documents in")
		}
		sources = []string{standardStream}
	}
	if err := o.check(stateArg, sources); err != nil {
		return err
	}
	c, err := o.newCommit(s, stateArg)
	if err != nil {
		return err
	}
	options := apply.ParseOptions{Format: o.format, Variables: s.variables}
	switch {
	case o.each != noRecords:
		template := apply.NewTemplate(options)
		if err := s.readSources(sources, template.Add); err != nil {
			return err
		}
		return o.runEach(c, template, nil)
	case o.reply:
		return reply(c, sources, options)
	case o.follow:
		return follow(c, sources, options)
	}
	documents, err := s.readUpdates(sources, options)
	if err != nil {
		return err
	}
	c.request.Documents = c.noteIfEmpty(documents, noDocumentsMessage)
	return c.run()
}

func (o *applyOptions) check(stateArg string, sources []string) error {
	fromStdin := slices.Index(sources, standardStream)
	switch {
	case slices.Contains(sources, ""):
		return usageError("an UPDATE is empty; is a shell variable unset?")
	case fromStdin >= 0 && stateArg == standardStream:
		return usageError("standard input cannot carry both the state and the updates; give the updates as arguments")
	case fromStdin >= 0 && slices.Contains(sources[fromStdin+1:], standardStream):
		return usageError("standard input can be read only once")
	case o.skipOK && o.format != apply.Update:
		return usageError("--skip-ok is for conditions, which patches do not have")
	case o.reply && o.each != noRecords:
		return usageError("--reply takes an update on each line, so it cannot go with --each")
	case o.reply && o.raw:
		return usageError("the answers of --reply are JSON, so it cannot go with --raw")
	}
	return o.checkStream(&o.commitOptions, stateArg)
}
