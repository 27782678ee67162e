package cmd_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/stateup/stateup/apply"
	"github.com/stateup/stateup/cmd"
	"github.com/stateup/stateup/scripts/testkit"
)

func readPage(name string) string {
	return string(testkit.Must(os.ReadFile(filepath.Join("..", name))))
}

func flagsOf(verb *cobra.Command) (names []string) {
	add := func(flag *pflag.Flag) { names = append(names, "--"+flag.Name) }
	verb.Flags().VisitAll(add)
	verb.InheritedFlags().VisitAll(add)
	return names
}

var consoleBlock = regexp.MustCompile("(?s)```console\n(.*?)```")

// A page's console blocks run in order in one directory. A line that starts
// with "$ " is a command, one with "> " continues it, and the rest is output.
func TestExamplesInDocs(t *testing.T) {
	testkit.NeedPrograms(t, "bash", "jq")
	for _, page := range append(testkit.Must(filepath.Glob("../docs/*.md")), "../README.md") {
		t.Run(filepath.Base(page), func(t *testing.T) {
			t.Parallel()
			script, want := "exec 2>&1\n", ""
			for _, block := range consoleBlock.FindAllStringSubmatch(readPage(page[3:]), -1) {
				for line := range strings.Lines(block[1]) {
					if strings.HasPrefix(line, "$ ") || strings.HasPrefix(line, "> ") {
						script += line[2:]
					} else {
						want += line
					}
				}
			}
			d := testkit.NewDir(t)
			d.Env = []string{"XDG_STATE_HOME=" + d.Path}
			if got := d.Shell(script).Stdout; got != want {
				t.Errorf("the commands printed:\n%s\nbut the page shows:\n%s", got, want)
			}
		})
	}
}

func TestExamplesInHelp(t *testing.T) {
	const state = `{"clicks": 1, "status": "idle", "history": [7], "tags": ["cli"], "posts": [{"id": 1}],
		"interest": {"golang": 2}, "articles": {"a": {"likes": 1}}}`
	testkit.NeedPrograms(t, "bash")
	for _, verb := range append(cmd.Manual().Commands(), cmd.Manual()) {
		d := testkit.NewDir(t)
		d.Write("state.json", state)
		d.Write("log.ndjson", testkit.Add)
		if verb.Example == "" || d.Shell("set -e\n"+verb.Example).Exits(0).Stderr != "" {
			t.Errorf("%s has no example that runs cleanly", verb.Name())
		}
	}
}

func TestTableOfCommandsInDocs(t *testing.T) {
	table := "| Command | Argument | Effect | If the target is missing |\n|---|---|---|---|\n"
	for _, row := range apply.Commands() {
		table += fmt.Sprintf("| `%s` | %s | %s | %s |\n", row.Name, row.Argument(), row.Effect, row.IfMissing())
	}
	page := readPage("docs/language.md")
	want := regexp.MustCompile(`(?m)^\| Command \| Argument.*\n(\|.*\n)*`).ReplaceAllLiteralString(page, table)
	if *update {
		testkit.Check(t, os.WriteFile("../docs/language.md", []byte(want), 0o644))
	} else if page != want || !strings.Contains(page, table) {
		t.Error("docs/language.md is out of date; run: go test ./cmd -run TableOfCommands -update")
	}
}

func TestEveryFlagIsInDocs(t *testing.T) {
	page := readPage("docs/cli.md")
	for _, verb := range cmd.Manual().Commands() {
		for _, flag := range flagsOf(verb) {
			if !strings.Contains(page, flag) {
				t.Errorf("docs/cli.md lacks %s %s", verb.Name(), flag)
			}
		}
	}
}

func TestVersionIsTheChangelogs(t *testing.T) {
	if heading := regexp.MustCompile(`(?m)^## (\S+)`).FindStringSubmatch(readPage("CHANGELOG.md")); heading[1] != cmd.Version {
		t.Errorf("the changelog is at %s, and the program at %s", heading[1], cmd.Version)
	}
}
