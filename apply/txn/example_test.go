package txn_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/stateup/stateup/apply"
	"github.com/stateup/stateup/apply/store/file"
	"github.com/stateup/stateup/apply/txn"
)

// This is what the command does to a file: under the same lock, atomically.
func Example() {
	folder, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(folder)
	path, ctx := filepath.Join(folder, "state.json"), context.Background()

	state := txn.New("state.json", file.New(path))
	click := apply.Scan("click", []byte(`{"clicks": {"$int.add": 1}}`), apply.ParseOptions{})
	result, err := state.Commit(ctx, txn.Request{Documents: click})

	fmt.Println(result.Outcome, err)
	fmt.Println(state.Get(ctx, apply.Path{"clicks"}))
	// Output:
	// written <nil>
	// 1 <nil>
}
