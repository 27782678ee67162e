package cmd

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/stateup/stateup/apply"
)

// The groups of verbs, as the manual page heads them.
const (
	writingVerbs = "Update:"
	readingVerbs = "Read:"
)

const overviewStart = `stateup applies updates to JSON state files: under a lock, atomically, and
changing only the bytes that it must.

Usage: stateup VERB STATE [ARGUMENTS]     "stateup VERB --help" tells more
`

const overviewEnd = `
STATE is a file, - for standard input, or @name in the store. PATH is keys
joined by dots: a.b, .l[0], a["x.y"]. Every verb takes --now, --lock-timeout,
--store, -q and --log. There are also --version and "stateup completion SHELL".

Exit status: 0 done, 1 error, 2 wrong usage, 3 "no", 4 the lock timed out,
5 failed after the commit. After 1 to 4 the state is as it was.
`

// useOverview makes the root's help one screen, where cobra's own would give a
// line to each of the commands.
func useOverview(root *cobra.Command) {
	usual := root.HelpFunc()
	root.SetHelpFunc(func(verb *cobra.Command, args []string) {
		if verb != root {
			usual(verb, args)
			return
		}
		fmt.Fprint(root.OutOrStdout(), overview(root))
	})
}

func overview(root *cobra.Command) string {
	var text strings.Builder
	text.WriteString(overviewStart + "\n")
	for _, v := range mainVerbs() {
		verb, _, _ := root.Find([]string{v.name})
		fmt.Fprintf(&text, "  %-8s%s\n", v.name, verb.Short)
	}
	text.WriteString("\nCommands, as verbs (stateup int.add STATE PATH 1) or with a $ in an update:\n")
	for _, line := range commandLines() {
		text.WriteString("  " + line + "\n")
	}
	text.WriteString("\n" + root.Example + "\n" + overviewEnd)
	return text.String()
}

// commandLines gives each family as in "int.add .sub .mul". Small families share a line.
func commandLines() []string {
	const width = 78
	var families []string
	words := map[string]string{}
	for _, row := range apply.Commands() {
		if !row.HasVerb() {
			continue
		}
		family := row.Family()
		if words[family] == "" {
			families = append(families, family)
			words[family] = row.Name[1:]
		} else {
			words[family] += " " + strings.TrimPrefix(row.Name, "$"+family)
		}
	}
	var lines []string
	for _, family := range families {
		last := len(lines) - 1
		if last >= 0 && len(lines[last])+len("   ")+len(words[family]) <= width {
			lines[last] += "   " + words[family]
		} else {
			lines = append(lines, words[family])
		}
	}
	return lines
}
