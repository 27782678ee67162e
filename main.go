// Stateup applies update documents to JSON state files: under a lock,
// atomically, and changing only the bytes that it must.
package main

import (
	"os"

	"github.com/stateup/stateup/cmd"
)

func main() { os.Exit(cmd.Run(os.Args[1:], os.Stdin, os.Stdout, os.Stderr)) }
