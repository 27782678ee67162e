// Floor copies a file under its lock, atomically and synced. Usage: floor FILE.
package main

import (
	"os"

	"github.com/stateup/stateup/scripts/benchmark/rewrite"
)

func main() { rewrite.File(os.Args[1], func(data []byte) ([]byte, error) { return data, nil }) }
