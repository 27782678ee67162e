//go:build unix

package main

import (
	"fmt"
	"strconv"
	"strings"
)

// workloads are batches on one container. In a document, <i> counts up, <r> jumps
// about below the batch's size <n>, and <h> is half of that. The state starts with
// the list l and the object o, each of that size.
var workloads = []struct{ name, document, flags string }{
	{name: "a growing set", document: `{"l":{"$set.add":"e<i>"}}`},
	{name: "a set, in and out", document: `{"l":{"$if.has":<r>,"$set.discard":<r>,"$set.union":["e<i>"]}}`},
	{name: "a queue", document: `{"l":{"$list.append":<i>,"$list.pop":0}}`},
	{name: "a capped list", document: `{"l":{"$list.append":<i>,"$list.trim":-<h>}}`},
	{name: "a list, newest first", document: `{"l":{"$list.insert":[0,<i>],"$list.trim":<n>}}`},
	{name: "the middle of a list", document: `{"l":{"$list.insert":[<r>,<i>],"$list.pop":<h>}}`},
	{name: "a list, by index", document: `{"l":{"<r>":{"$int.add":1}}}`},
	{name: "a list, by value", document: `{"l":{"$list.insert":[0,<r>],"$list.remove":<r>}}`},
	{name: "a sorted list", document: `{"l":{"$list.append":<r>,"$list.sort":null}}`},
	{name: "adding records if absent", document: `{"r":{"$if.none":{"id":{"$if.eq":<r>}},"$list.append":{"id":<r>}}}`},
	{name: "a leaderboard", document: `{"l":{"<r>":{"$int.add":99},"$list.sort":null}}`},
	{name: "a wide object", document: `{"o":{"n<i>":{"$int.add":1},"k<r>":{"$float.mul":1.5,"$num.max":9}}}`},
	{name: "deleting members", document: `{"o":{"k<r>":{"$value.delete":true}}}`},
	{name: "renaming members", document: `{"o":{"$dict.rename":["k<r>","n<i>"]}}`},
	{name: "the top of an object", document: `{"o":{"n<i>":<r>,"$dict.top":<h>}}`},
	{name: "deadlines", document: `{"o":{"k<r>":{"$ttl.set":"1h"}}}`},
	{name: "a long string", document: `{"s":{"$if.ne":"","$str.append":"line <i>"},"b":{"$bool.toggle":true},"t":{"$time.now":null}}`},
	{name: "warnings", document: `{"l":{"$int.add":1},"o":{"$int.ad":1}}`},
	{name: "--explain", document: `{"l":{"$list.append":<i>},"o":{"k<r>":{"$int.add":1}}}`, flags: "--explain"},
	{name: "--arg", document: `{"o":{"{{a}}<i>":"{{a}}"}}`, flags: "--arg a=x"},
	{name: "merge patches", document: `{"o":{"k<r>":null,"n<i>":{"a":1}}}`, flags: "--type merge-patch"},
	{name: "JSON patches", document: `[{"op":"move","from":"/o/k<r>","path":"/l/<h>"}]`, flags: "--type json-patch"},
}

func scaling() {
	header("Batch", "20,000", "200,000", "ratio")
	worst := 0.0
	for _, workload := range workloads {
		var contenders []*contender
		for _, n := range []int{batchSize / 10, batchSize} {
			updates := fmt.Sprint(n, ".ndjson")
			sized := strings.NewReplacer("<n>", strconv.Itoa(n), "<h>", strconv.Itoa(n/2)).Replace(workload.document)
			save(updates, join(n, "\n", func(i int) string {
				return strings.ReplaceAll(strings.ReplaceAll(sized, "<i>", strconv.Itoa(i)), "<r>", strconv.Itoa(i*7919%n))
			}))
			state := `{"l":[` + join(n, ",", strconv.Itoa) + `],"o":{` + join(n, ",", func(i int) string { return fmt.Sprintf(`"k%d":%d`, i, i) }) + "}}"
			c := newContender(updates, append([]string{"stateup", "apply", "s.json", updates}, strings.Fields(workload.flags)...)...)
			c.reset = func() { save("s.json", state) }
			contenders = append(contenders, c)
		}
		race(5, contenders...)
		growth := ratio(contenders[1].took, contenders[0].took)
		worst = max(worst, growth)
		row(workload.name, millis(contenders[0].took), millis(contenders[1].took), times(growth))
	}
	fmt.Println()
	atMost("the worst growth", worst, 15)
}
