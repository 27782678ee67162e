//go:build unix

package main

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

const (
	// maxGrowth is how many times longer ten times the work may take.
	maxGrowth = 15
	// patience is how long a batch may run before it is given up as quadratic.
	patience = 20 * time.Second
)

// growingBatch is a batch that is timed at two sizes, on a state that grows with it.
// In its patterns <n> is the size and <h> is half of that, <i> counts up, <r> jumps
// about below the size, and <d> below double the size.
type growingBatch struct {
	name     string
	document string // one update, or several on a line each
	flags    string
	state    func(size int) string
	job      string // of peer.py, if it has one
}

// scalingBatches start with the list l and the object o, each as large as the batch.
var scalingBatches = []growingBatch{
	{name: "growing-set", document: `{"l":{"$set.add":"e<i>"}}`},
	{name: "set-in-and-out", document: `{"l":{"$if.has":<r>,"$set.discard":<r>,"$set.union":["e<i>"]}}`},
	{name: "queue", document: `{"l":{"$list.append":<i>,"$list.pop":0}}`},
	{name: "capped-list", document: `{"l":{"$list.append":<i>,"$list.trim":-<h>}}`},
	{name: "newest-first", document: `{"l":{"$list.insert":[0,<i>],"$list.trim":<n>}}`},
	{name: "middle-of-a-list", document: `{"l":{"$list.insert":[<r>,<i>],"$list.pop":<h>}}`},
	{name: "list-by-index", document: `{"l":{"<r>":{"$int.add":1}}}`},
	{name: "list-by-value", document: `{"l":{"$list.insert":[0,<r>],"$list.remove":<r>}}`},
	{name: "sorted-list", document: `{"l":{"$list.append":<r>,"$list.sort":null}}`},
	{name: "add-if-absent", document: `{"r":{"$if.none":{"id":{"$if.eq":<r>}},"$list.append":{"id":<r>}}}`},
	{name: "leaderboard", document: `{"l":{"<r>":{"$int.add":99},"$list.sort":null}}`},
	{name: "wide-object", document: `{"o":{"n<i>":{"$int.add":1},"k<r>":{"$float.mul":1.5,"$num.max":9}}}`},
	{name: "delete-members", document: `{"o":{"k<r>":{"$value.delete":true}}}`},
	{name: "rename-members", document: `{"o":{"$dict.rename":["k<r>","n<i>"]}}`},
	{name: "top-of-an-object", document: `{"o":{"n<i>":<r>,"$dict.top":<h>}}`},
	{name: "deadlines", document: `{"o":{"k<r>":{"$ttl.set":"1h"}}}`},
	{name: "long-string", document: `{"s":{"$if.ne":"","$str.append":"line <i>"},"b":{"$bool.toggle":true},"t":{"$time.now":null}}`},
	{name: "warnings", document: `{"l":{"$int.add":1},"o":{"$int.ad":1}}`},
	{name: "explain", document: `{"l":{"$list.append":<i>},"o":{"k<r>":{"$int.add":1}}}`, flags: "--explain"},
	{name: "arg", document: `{"o":{"{{a}}<i>":"{{a}}"}}`, flags: "--arg a=x"},
	{name: "merge-patches", document: `{"o":{"k<r>":null,"n<i>":{"a":1}}}`, flags: "--type merge-patch"},
	{name: "json-patches", document: `[{"op":"move","from":"/o/k<r>","path":"/l/<h>"}]`, flags: "--type json-patch"},
}

func scalingSection() section {
	s := section{name: "scaling", columns: []string{"Batch", "20,000", "200,000", "growth", "peak memory"}}
	for _, batch := range scalingBatches {
		batch.state = func(size int) string { return `{"l":` + list(size, "<i>") + `,"o":` + object(size, `"k<i>":<i>`) + "}" }
		s.workloads = append(s.workloads, workload{batch.name, batch.run})
	}
	return s
}

// quadraticSection holds batches that invite a search of the whole list for each update.
func quadraticSection() section {
	records := func(size int) string { return `{"l":` + list(size, `{"id":<i>,"name":"n<i>","n":0}`) + "}" }
	s := section{name: "quadratic", columns: []string{"Batch", "20,000", "200,000", "growth", "peak memory", "Python, 200,000", "its memory"}}
	for _, batch := range []growingBatch{
		{
			name: "guarded-set", job: "add_if_absent", state: records,
			document: `{"l":{"$if.none":{"id":{"$if.eq":<d>}},"$set.add":{"id":<d>}}}`,
		},
		{
			name: "two-guards", job: "add_if_absent", state: records,
			document: `{"l":{"$if.none":{"id":{"$if.eq":<d>}},"$list.append":{"id":<d>,"name":"a<i>"}}}` + "\n" +
				`{"l":{"$if.none":{"name":{"$if.eq":"n<d>"}},"$list.append":{"id":-<i>,"name":"n<d>"}}}`,
		},
		{
			name: "pick-one-record", job: "add_by_id", state: records,
			document: `{"l":{"$list.each":{"id":{"$if.eq":<r>},"n":{"$int.add":1}}}}`,
		},
		{
			name: "growing-element", job: "append_inside_then_add",
			state:    func(int) string { return `{"l":` + list(50, `{"id":<i>,"seen":[]}`) + "}" },
			document: `{"l":{"0":{"seen":{"$list.append":<i>}},"$set.add":{"id":7,"seen":[]}}}`,
		},
		{
			name: "compared-string", job: "append_text",
			state:    func(int) string { return `{"s":"a"}` },
			document: `{"s":{"$if.ge":"a","$str.append":"line <i>"}}`,
		},
	} {
		s.workloads = append(s.workloads, workload{batch.name, batch.run})
	}
	return s
}

// updates returns size updates, taking the batch's patterns in turn.
func (b growingBatch) updates(size int) string {
	sized := strings.NewReplacer("<n>", strconv.Itoa(size), "<h>", strconv.Itoa(size/2)).Replace(b.document)
	patterns := strings.Split(sized, "\n")
	return lines(size, func(i int) string {
		update := numbered(patterns[i%len(patterns)])(i)
		update = strings.ReplaceAll(update, "<d>", strconv.Itoa(scattered(i, 2*size)))
		return strings.ReplaceAll(update, "<r>", strconv.Itoa(scattered(i, size)))
	})
}

// contender saves the inputs of one size, and returns stateup's run on them.
func (b growingBatch) contender(size int) *contender {
	state := b.state(size)
	updates := fmt.Sprintf("updates-%d.ndjson", size)
	save(fmt.Sprintf("state-%d.json", size), state)
	save(updates, b.updates(size))
	c := newContender(fmt.Sprint("stateup-", size))
	c.argv = append([]string{"stateup", "apply", c.file(), updates}, strings.Fields(b.flags)...)
	c.reset = func() { save(c.file(), state) }
	return c
}

func (b growingBatch) run() {
	small := b.contender(batchSize / 10)
	large := b.contender(batchSize)
	if !large.finishesWithin(patience) {
		row(b.name, "", fmt.Sprint("over ", patience), verdict(false))
		return
	}
	race(5, small, large)
	growth := ratio(large.took, small.took)
	judged := fmt.Sprintf("%s (at most %d×: %s)", times(growth), maxGrowth, verdict(growth <= maxGrowth))
	cells := []string{b.name, millis(small.took), millis(large.took), judged, megabytes(large.peak)}
	if b.job != "" {
		peer := python(b.job, fmt.Sprintf("updates-%d.ndjson", batchSize))
		state := b.state(batchSize)
		peer.reset = func() { save(peer.file(), state) }
		race(3, peer)
		agree(large, peer)
		cells = append(cells, millis(peer.took), megabytes(peer.peak))
	}
	row(cells...)
}
