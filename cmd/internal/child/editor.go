package child

import (
	"io"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"strings"
)

// Editor is a text editor, as $VISUAL or $EDITOR names it.
type Editor struct {
	// Command is shell text, such as "code --wait".
	Command        string
	Stdin          io.Reader
	Stdout, Stderr io.Writer
}

// Edit returns when the person has closed the file at path.
func (e Editor) Edit(path string) error {
	argv := []string{"/bin/sh", "-c", e.Command + ` "$@"`, e.Command, path}
	if runtime.GOOS == "windows" {
		argv = append(strings.Fields(e.Command), path)
	}
	command := exec.Command(argv[0], argv[1:]...)
	command.Stdin = e.Stdin
	command.Stdout = e.Stdout
	command.Stderr = e.Stderr

	// The terminal sends Ctrl-C to us too, but it is meant for the editor.
	if !signal.Ignored(os.Interrupt) {
		unheeded := make(chan os.Signal, 1)
		signal.Notify(unheeded, os.Interrupt)
		defer signal.Stop(unheeded)
	}
	if err := command.Run(); err != nil {
		return describe("the editor "+e.Command, err)
	}
	return nil
}
