// Package rewrite is the least that a safe update of a file can do.
package rewrite

import (
	"log"
	"os"

	"github.com/gofrs/flock"
)

// File locks, reads, edits, writes, syncs and renames a file in this directory.
func File(path string, edit func([]byte) ([]byte, error)) {
	lock := flock.New(path + ".lock")
	check(lock.Lock())
	data, err := os.ReadFile(path)
	check(err)
	data, err = edit(data)
	check(err)
	file, err := os.Create(path + ".tmp")
	check(err)
	_, err = file.Write(data)
	check(err)
	check(file.Sync())
	check(file.Close())
	check(os.Rename(file.Name(), path))
	folder, err := os.Open(".")
	check(err)
	check(folder.Sync())
	check(lock.Unlock())
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
