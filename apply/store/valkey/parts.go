package valkey

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strconv"
	"strings"
	"time"

	"github.com/stateup/stateup/apply/store"
)

const (
	// pageSize is the length of each page of a part but its last, as PAGE in script_parts.lua.
	// With its header, a page just fits one of the allocator's sizes.
	pageSize = 8000
	// pagesPerRequest keeps one reply, for which the server stops, to a few megabytes.
	pagesPerRequest = 500
)

func sizeField(part store.Part) string { return "part:" + part.String() }

func pageField(part store.Part, page int64) string {
	return sizeField(part) + ":" + strconv.FormatInt(page, 10)
}

// errOvertaken asks for the function that returns it to be run again.
var errOvertaken = errors.New("the state was changed while its history was being read")

// history is the [store.Record] of one revision, for one call.
type history struct {
	ctx      context.Context
	timeout  func() time.Duration
	record   *record
	revision *revision
}

func (h history) get(names ...string) (fields, error) {
	return h.record.get(h.ctx, h.timeout, names)
}

func (h history) Parts() ([]store.Part, error) {
	if !h.revision.mayHaveParts {
		return nil, nil
	}
	found, err := h.get("parts")
	if err != nil {
		return nil, err
	}
	var parts []store.Part
	for name := range strings.FieldsSeq(string(found["parts"])) {
		if part, ok := store.ParsePart(name); ok {
			parts = append(parts, part)
		}
	}
	store.SortParts(parts)
	return parts, nil
}

func (h history) Size(part store.Part) (int64, error) {
	known, err := h.ends(part)
	return known.size, err
}

// ends returns what is known of a part, which is at least its size.
func (h history) ends(part store.Part) (partEnds, error) {
	if known, ok := h.revision.ends.load(part); ok {
		return known, nil
	}
	if !h.revision.mayHaveParts {
		return partEnds{}, missing(part)
	}
	found, err := h.get(endFields(part)...)
	if err != nil {
		return partEnds{}, err
	}
	known, exists := parseEnds(part, found)
	if !exists {
		return partEnds{}, missing(part)
	}
	h.revision.ends.store(part, known)
	return known, nil
}

func missing(part store.Part) error { return fmt.Errorf("%s: %w", part, fs.ErrNotExist) }

func (h history) Read(part store.Part, offset, length int64) ([]byte, error) {
	known, err := h.ends(part)
	if err != nil {
		return nil, err
	}
	length = min(length, known.size-offset)
	if length <= 0 {
		return nil, nil
	}
	if data, ok := known.read(offset, length); ok {
		return data, nil
	}

	firstPage := offset / pageSize
	data, err := h.readPages(part, firstPage, (offset+length-1)/pageSize)
	if err != nil {
		return nil, err
	}
	start := firstPage * pageSize
	size := min(int64(len(data)), known.size-start) // a later commit may have added more
	h.revision.ends.store(part, known.having(start, data[:size]))
	return data[min(offset-start, size):min(offset-start+length, size)], nil
}

// readPages joins a range of pages. A part that has lost some ends where they start, as a damaged file would.
func (h history) readPages(part store.Part, first, last int64) ([]byte, error) {
	data := make([]byte, 0, min((last-first+1)*pageSize, maxStateSize))
	for ; first <= last; first += pagesPerRequest {
		var names []string
		for page := first; page <= min(last, first+pagesPerRequest-1); page++ {
			names = append(names, pageField(part, page))
		}
		found, err := h.get(append(names, sizeField(part))...)
		if err != nil {
			return nil, err
		}
		if _, exists := found[sizeField(part)]; !exists {
			return nil, missing(part)
		}
		for _, name := range names {
			data = append(data, found[name]...)
			if len(found[name]) < pageSize {
				return data, nil
			}
		}
	}
	return data, nil
}

func (h history) Check() error {
	token, err := h.record.token(h.ctx, h.timeout)
	if err == nil && token != h.revision.token {
		return errOvertaken
	}
	return err
}
