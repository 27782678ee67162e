package apply_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"time"

	"github.com/stateup/stateup/apply"
	"github.com/stateup/stateup/apply/store"
	"github.com/stateup/stateup/apply/store/file"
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

// This is what the command does to a file: under the same lock, atomically.
func Example_file() {
	folder, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(folder)
	path := filepath.Join(folder, "state.json")

	documents, _ := apply.Parse("click", []byte(`{"clicks": {"$int.add": 1}}`), apply.ParseOptions{})
	outcome, err := file.New(path).Update(context.Background(), time.Minute, func(old store.Version) (store.Write, error) {
		state, err := apply.Open(path, old.Bytes, time.Now())
		if err != nil {
			return store.Write{}, err
		}
		if _, err := state.Apply(documents, apply.Options{}); err != nil {
			return store.Write{}, err
		}
		fmt.Println("clicks:", state.Get(apply.Path{"clicks"}))
		text, err := state.Render(apply.Layout{})
		return store.Write{Pieces: text}, err
	})
	fmt.Println(outcome, err)
	// Output:
	// clicks: 1
	// written <nil>
}
