// Baseline adds 1 with gjson and sjson, and checks nothing. Usage: baseline FILE PATH.
package main

import (
	"os"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"github.com/stateup/stateup/scripts/benchmark/rewrite"
)

func main() {
	rewrite.File(os.Args[1], func(data []byte) ([]byte, error) {
		return sjson.SetBytes(data, os.Args[2], gjson.GetBytes(data, os.Args[2]).Int()+1)
	})
}
