package cmd

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/stateup/stateup/apply"
	"github.com/stateup/stateup/apply/store"
	"github.com/stateup/stateup/apply/txn"
	"github.com/stateup/stateup/cmd/internal/child"
	"github.com/stateup/stateup/cmd/internal/merge"
	"github.com/stateup/stateup/cmd/internal/terminal"
)

func newEdit(s *session) *cobra.Command {
	var o commitOptions
	verb := &cobra.Command{
		Use:   "edit STATE [PATH]",
		Short: "Change a value in your editor",
		Long: `Open a value in $VISUAL or $EDITOR, holding no lock. Only what you changed is
committed, so other writers' updates survive. If one of them changed the same
place (exit 3), or the text is not JSON (exit 1), nothing is written, and the
message says where your text was kept.`,
		Example:           "  VISUAL='sed -i.old s/2/3/' stateup edit state.json interest",
		Args:              between(1, 2),
		ValidArgsFunction: s.completeStateThenPath,
		RunE:              s.runs(func(args []string) error { return runEdit(s, &o, args) }),
	}
	o.addFlags(s, verb)
	return verb
}

// editing is one call of edit.
type editing struct {
	*commit
	typed apply.TypedPath
	path  apply.Path
	// base is the value that the person was shown, and shown is its text.
	base  apply.Value
	shown []byte
	// Should one of landmarks go, path would lead into another record.
	landmarks []merge.Landmark
}

func runEdit(s *session, o *commitOptions, args []string) error {
	path, err := s.path(argOr(args, 1, "."))
	if err != nil {
		return err
	}
	c, err := o.newCommit(s, args[0])
	if err != nil {
		return err
	}
	if err := c.from.checkRereadable("edit"); err != nil {
		return err
	}
	editor, err := s.editor()
	if err != nil {
		return err
	}
	e := editing{commit: c, typed: path, path: path.Keys()}
	if err := e.takeBase(); err != nil {
		return err
	}
	// The folder is private, and so covers the copies that editors make as well.
	folder, err := os.MkdirTemp("", "stateup-edit-")
	if err != nil {
		return store.Failed("cannot make a file to edit in "+os.TempDir(), err)
	}
	draft := filepath.Join(folder, "value.json")
	err = e.editAndCommit(editor, draft)
	if err != nil && e.holdsWork(draft) {
		return fmt.Errorf("%w; your text is kept in %s", err, draft)
	}
	_ = os.RemoveAll(folder) // it is private, and in the system's care
	return err
}

func (s *session) editor() (child.Editor, error) {
	editor := child.Editor{Stdin: s.stdin, Stdout: s.stdout, Stderr: s.log.Out}
	if !terminal.Is(s.stdout) {
		editor.Stdout = s.log.Out // standard output carries only data
	}
	for _, variable := range []string{"VISUAL", "EDITOR"} {
		editor.Command = strings.TrimSpace(os.Getenv(variable))
		if editor.Command != "" {
			return editor, nil
		}
	}
	if !terminal.Is(s.stdin) {
		return editor, usageError("there is no terminal, and neither VISUAL nor EDITOR is set; for a program, use pipe")
	}
	editor.Command = "vi"
	if runtime.GOOS == "windows" {
		editor.Command = "notepad"
	}
	return editor, nil
}

func (e *editing) takeBase() error {
	defer e.log.StopProgress()
	source, err := e.openOrigin()
	if err != nil {
		return err
	}
	return source.View(e.ctx(), func(state *apply.State) error {
		if err := checkReplaceable(e.typed, state); err != nil {
			return err
		}
		e.base = state.Get(e.path).Copy()
		e.landmarks = merge.Landmarks(state.Get(apply.Path{}), e.path)
		text, err := e.base.JSON(apply.Pretty)
		e.shown = append(text, []byte("\n")).Bytes()
		return err
	})
}

func (e *editing) editAndCommit(editor child.Editor, draft string) error {
	if err := os.WriteFile(draft, e.shown, 0o600); err != nil {
		return store.Failed("cannot write "+draft, err)
	}
	if err := editor.Edit(draft); err != nil {
		return err
	}
	_, edited, err := e.readFile(draft)
	if err != nil {
		return err
	}
	if bytes.Equal(edited, e.shown) {
		// An editor that returns at once, and leaves its window open, ends here too.
		if err := e.log.Warn(apply.Warning{Message: "the text was not changed"}); err != nil || e.inPlace() {
			return err
		}
	}
	mine, err := apply.ReadValue(draft, edited)
	if err != nil {
		return err
	}
	if hasComments(edited) {
		return errors.New("edit commits only values, so your comments would be lost; nothing was written")
	}
	e.failOnFirstWarning()
	e.request.Computed = true
	e.request.Prepare = func(state *apply.State) (apply.Batch, error) { return e.prepare(state, mine) }
	return e.run()
}

func hasComments(json []byte) bool {
	state, err := apply.Open("", json, time.Time{})
	return err == nil && state.HasComments()
}

// prepare returns what the person's changes come to in the state as it is now.
func (e *editing) prepare(state *apply.State, mine apply.Value) (apply.Batch, error) {
	if !e.base.Exists() && mine.Kind() == apply.Null {
		return txn.List(), nil
	}
	if checkReplaceable(e.typed, state) != nil {
		return nil, e.conflict(e.path, 0)
	}
	for _, landmark := range e.landmarks {
		if !landmark.Stands(state.Get(apply.Path{})) {
			return nil, e.conflict(landmark.Path, 0)
		}
	}
	text, conflicts := merge.Values(e.base, mine, state.Get(e.path))
	if len(conflicts) > 0 {
		return nil, e.conflict(slices.Concat(e.path, conflicts[0]), len(conflicts)-1)
	}
	if text == "" { // the person changed no value, and another writer removed it
		return txn.List(), nil
	}
	merged, err := apply.ParseValue("the edited value", text)
	if err != nil {
		return nil, err
	}
	return replacement(state, e.path, merged, true)
}

func (e *editing) conflict(at apply.Path, others int) error {
	places := at.String()
	if others > 0 {
		places += fmt.Sprintf(" (and %d more)", others)
	}
	return statusError{fmt.Errorf("%s: %s changed while you were editing, so nothing was written", e.from.name, places), exitNo}
}

// holdsWork reports whether the person would lose anything with the draft.
func (e *editing) holdsWork(draft string) bool {
	text, err := os.ReadFile(draft)
	return !errors.Is(err, fs.ErrNotExist) && !bytes.Equal(text, e.shown)
}
