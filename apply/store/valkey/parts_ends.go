package valkey

import (
	"bytes"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/stateup/stateup/apply/store"
)

// partEnds is a part's size, and up to a page from each of its ends. That is all
// a commit reads of it, so a writer that keeps them asks the server for nothing.
type partEnds struct {
	size       int64
	head, tail []byte // never changed, as revisions share them
}

// endFields are those that parseEnds needs.
func endFields(part store.Part) []string { return []string{sizeField(part), pageField(part, 0)} }

func parseEnds(part store.Part, found fields) (ends partEnds, exists bool) {
	size, err := strconv.ParseInt(string(found[sizeField(part)]), 10, 64)
	ends = partEnds{size: size, head: found[pageField(part, 0)]}
	if int64(len(ends.head)) == size {
		ends.tail = ends.head
	}
	return ends, err == nil
}

// read returns a copy of a range of the part, if that lies within one of the ends.
func (e partEnds) read(offset, length int64) (data []byte, ok bool) {
	if offset+length <= int64(len(e.head)) {
		return bytes.Clone(e.head[offset:][:length]), true
	}
	if tailStart := e.size - int64(len(e.tail)); offset >= tailStart {
		return bytes.Clone(e.tail[offset-tailStart:][:length]), true
	}
	return nil, false
}

// having adds the knowledge that the part has data at offset.
func (e partEnds) having(offset int64, data []byte) partEnds {
	if offset == 0 {
		e.head = bytes.Clone(data[:min(len(data), pageSize)])
	}
	if offset+int64(len(data)) == e.size {
		e.tail = bytes.Clone(lastPage(data))
	}
	return e
}

// appended returns the ends once data has been added.
func (e partEnds) appended(data []byte) partEnds {
	if int64(len(e.head)) == e.size && e.size < pageSize {
		e.head = slices.Concat(e.head, data[:min(len(data), pageSize-len(e.head))])
	}
	e.tail = lastPage(slices.Concat(e.tail, lastPage(data)))
	e.size += int64(len(data))
	return e
}

func lastPage(data []byte) []byte { return data[max(0, len(data)-pageSize):] }

// knownEnds are the ends of the parts that have been looked at in one revision.
// If they were read after a later commit, that revision is never used again.
type knownEnds struct {
	mutex  sync.Mutex
	byPart map[store.Part]partEnds
}

func (k *knownEnds) load(part store.Part) (partEnds, bool) {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	ends, ok := k.byPart[part]
	return ends, ok
}

func (k *knownEnds) store(part store.Part, ends partEnds) {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	if k.byPart == nil {
		k.byPart = map[store.Part]partEnds{}
	}
	k.byPart[part] = ends
}

// learnFrom takes in the fields that were fetched with the state.
func (k *knownEnds) learnFrom(found fields) {
	for entry := range strings.FieldsSeq(string(found["parts-latest"])) {
		name, digits, _ := strings.Cut(entry, "=")
		part, isPart := store.ParsePart(name)
		if size, err := strconv.ParseInt(digits, 10, 64); isPart && err == nil {
			k.store(part, partEnds{size: size})
		}
	}
	if ends, exists := parseEnds(newestPart(), found); exists {
		k.store(newestPart(), ends)
	}
}

// inherit fills k, which nobody else has yet, with what the next commit will want to know after this one.
func (k *knownEnds) inherit(before *knownEnds, appends []partAppend, removed []store.Part) {
	k.byPart = map[store.Part]partEnds{}
	keep := func(part store.Part) {
		if ends, ok := before.load(part); ok {
			k.byPart[part] = ends
		}
	}
	keep(newestPart())
	for _, added := range appends {
		keep(added.part)
	}
	for _, added := range appends {
		ends, known := k.byPart[added.part]
		switch {
		case added.at == 0:
			k.byPart[added.part] = partEnds{}.appended(added.data)
		case known && ends.size == added.at:
			k.byPart[added.part] = ends.appended(added.data)
		default:
			delete(k.byPart, added.part)
		}
	}
	for _, part := range removed {
		delete(k.byPart, part)
	}
}

func newestPart() store.Part { return store.Part{Kind: store.Newest} }
