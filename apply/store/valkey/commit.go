package valkey

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"github.com/valkey-io/valkey-go"

	"github.com/stateup/stateup/apply/store"
)

// partAppend is a [store.Append] with its pieces joined.
type partAppend struct {
	part store.Part
	at   int64
	data []byte
}

// newCommit returns the write that does what is wanted to old, and the revision that it makes.
func newCommit(l *lease, old *revision, wanted store.Write) (write, *revision) {
	commit := newWrite(l, "commit", old.token)
	next := &revision{token: commit.token, exists: old.exists, state: old.state}

	mode, stateSplices := "keep", splices{}
	if wanted.Changes(old.plainVersion()) {
		next.exists, next.state = true, bytes.Join(wanted.Pieces, nil)
		mode, stateSplices = "replace", findSplices(old.state, next.state)
		commit.workSize = max(len(old.state), len(next.state))
	}
	var removed []string
	for _, part := range wanted.Record.Remove {
		removed = append(removed, part.String())
	}
	commit.payload = slices.Concat([]string{fingerprint(old.state), mode}, stateSplices.arguments(), []string{strings.Join(removed, " ")})

	var appends []partAppend
	for _, added := range slices.Concat(wanted.Record.Before, wanted.Record.After) {
		data := bytes.Join(added.Pieces, nil)
		appends = append(appends, partAppend{added.Part, added.At, data})
		// What is about as large as the state is probably a snapshot, which the server can copy.
		dataSplices := splices{fresh: data}
		if len(data) >= len(old.state)/2 {
			dataSplices = findSplices(old.state, data)
		}
		commit.payload = append(commit.payload, added.Part.String(), strconv.FormatInt(added.At, 10))
		commit.payload = append(commit.payload, dataSplices.arguments()...)
		commit.workSize += len(data)
	}
	next.mayHaveParts = old.mayHaveParts || len(appends) > 0
	next.ends.inherit(&old.ends, appends, wanted.Record.Remove)
	return commit, next
}

// fingerprint lets the server notice a state that was set by hand, with no new version,
// which splices would garble. A digest would hold it up for too long on a large
// state, so there the length must do.
func fingerprint(state []byte) string {
	if len(state) > 64<<10 {
		return strconv.Itoa(len(state))
	}
	return digest(state)
}

// arguments are the splices as the script takes them.
func (s splices) arguments() []string {
	return []string{valkey.BinaryString(s.steps), valkey.BinaryString(s.fresh)}
}
