// Manual writes a man page for each verb, from its help. Usage: manual DIRECTORY.
package main

import (
	"log"
	"os"
	"strings"

	"github.com/spf13/cobra/doc"

	"github.com/stateup/stateup/cmd"
)

func main() {
	root := cmd.Manual()
	// Help is plain text, and the pages are made from it as Markdown. A code
	// block keeps its lines and backslashes.
	for _, verb := range append(root.Commands(), root) {
		if verb.Long != "" {
			verb.Long = "```\n" + strings.TrimSpace(verb.Long) + "\n```"
		}
	}
	if err := doc.GenManTree(root, &doc.GenManHeader{Section: "1", Source: "stateup " + cmd.Version}, os.Args[1]); err != nil {
		log.Fatal(err)
	}
}
