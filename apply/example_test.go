package apply_test

import (
	"fmt"
	"log"
	"time"

	"github.com/stateup/stateup/apply"
)

func ExampleApply() {
	state := []byte(`{"clicks": 4, "tags": "go"}`)
	update := []byte(`{"clicks": {"$int.add": 1}, "tags": {"$set.add": "json"}}`)

	result, report, err := apply.Apply(state, update, time.Now())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(string(result))
	fmt.Println(report.Warnings[0])
	// Output:
	// {"clicks": 5, "tags": "go"}
	// updates:1: tags: $set.add needs a list, found a string
}
