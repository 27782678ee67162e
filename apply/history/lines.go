package history

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/tidwall/gjson"

	"github.com/stateup/stateup/apply"
	"github.com/stateup/stateup/apply/internal/expiry"
	"github.com/stateup/stateup/apply/internal/syntax"
)

// format is the version of the stored format.
const format = 1

// Each kind of line starts with a member of its own.
const (
	headerStart = `{"history":`
	entryStart  = `{"update":`
	sealStart   = `{"commit":`
	doneStart   = `{"done":`

	// These come last in their lines. Neither can occur in a string before them,
	// where a quote would be escaped.
	documentKey = `,"document":`
	sumKey      = `,"sum":`
)

// FormatTime writes a time as the record and the log do.
func FormatTime(at time.Time) string { return expiry.Format(at) }

// OutsideLabel is the label of another program's write.
const OutsideLabel = "(outside)"

// header is the first line of a segment.
type header struct {
	// after is the number of the last update before this segment.
	after int64
	// keep is how many bytes the record may take.
	keep int64
	// earlier is how many bytes the segments before this one took when it began.
	earlier int64
}

func (h header) line() []byte {
	return fmt.Appendf(nil, headerStart+`%d,"after":%d,"keep":%d,"earlier":%d}`+"\n", format, h.after, h.keep, h.earlier)
}

func parseHeader(line []byte) header {
	fields := gjson.Parse(syntax.AsString(line))
	return header{after: fields.Get("after").Int(), keep: fields.Get("keep").Int(), earlier: fields.Get("earlier").Int()}
}

// formatOf returns the format that a segment says it is in, or 0.
func formatOf(segment []byte) int64 {
	line, _, _ := bytes.Cut(segment, []byte("\n"))
	return gjson.GetBytes(line, "history").Int()
}

// entry is one numbered update.
type entry struct {
	number int64
	label  string
	format apply.Format
	// isOutside marks another program's write. It has a snapshot for a document.
	isOutside bool
	// isComputed marks a document that was made by looking at the state.
	isComputed bool
	// holdsPopped marks one that stores what the last pop before it took.
	holdsPopped bool
	// isChecked marks one that has a misplaced command, which must fail again.
	isChecked bool
	// undoes, on an undo, are the updates that it took out.
	undoes Ranges
	// document is set only on an entry that has been read.
	document []byte
}

func typeNames() []string {
	return []string{apply.Update: "update", apply.MergePatch: "merge-patch", apply.JSONPatch: "json-patch"}
}

const outsideType = "outside"

// appendStart writes all of the line that comes before its document. With
// millions of entries in a commit, a JSON builder would show.
func (e entry) appendStart(line []byte, quotedTime string) []byte {
	line = append(line, entryStart...)
	line = strconv.AppendInt(line, e.number, 10)
	line = append(line, `,"time":`...)
	line = append(line, quotedTime...)
	if e.label != "" {
		line = append(line, `,"label":`...)
		line = append(line, syntax.Quote(e.label)...)
	}
	if e.isOutside {
		line = append(line, `,"type":"`+outsideType+`"`...)
	} else if e.format != apply.Update {
		line = append(line, `,"type":"`+typeNames()[e.format]+`"`...)
	}
	if e.isComputed {
		line = append(line, `,"computed":true`...)
	}
	if e.holdsPopped {
		line = append(line, `,"popped":true`...)
	}
	if e.isChecked {
		line = append(line, `,"checked":true`...)
	}
	if len(e.undoes) > 0 {
		line = append(line, `,"undoes":`+e.undoes.JSON()...)
	}
	return append(line, documentKey...)
}

const entryEnd = "}\n"

func parseEntry(line []byte) (e entry, ok bool) {
	fields, document, found := bytes.Cut(line, []byte(documentKey))
	e.document, ok = bytes.CutSuffix(document, []byte(entryEnd))
	gjson.Parse(syntax.AsString(fields)).ForEach(func(key, value gjson.Result) bool {
		switch key.Str {
		case "update":
			e.number = value.Int()
		case "label":
			e.label = value.Str
		case "type":
			index := slices.Index(typeNames(), value.Str)
			e.format = apply.Format(max(index, 0))
			e.isOutside = value.Str == outsideType
			ok = ok && (index >= 0 || e.isOutside)
		case "computed":
			e.isComputed = value.Bool()
		case "popped":
			e.holdsPopped = value.Bool()
		case "checked":
			e.isChecked = value.Bool()
		case "undoes":
			for _, pair := range value.Array() {
				e.undoes = append(e.undoes, Range{pair.Get("0").Int(), pair.Get("1").Int()})
			}
		}
		return true
	})
	return e, found && ok
}

// seal is the line that ends a commit.
type seal struct {
	// last is the number of the last update so far, in this commit or before it.
	last int64
	time time.Time
	// state is what the commit left.
	state checksum
	// isSorted marks a commit that sorted the state's keys.
	isSorted bool
}

// line returns the seal of the commit whose other lines are those.
func (s seal) line(before ...[]byte) []byte {
	line := fmt.Appendf(nil, sealStart+`%d,"ms":%d,"state":"%s"`, s.last, s.time.UnixMilli(), s.state)
	if s.isSorted {
		line = append(line, `,"sorted":true`...)
	}
	return appendSum(line, crcOf(append(slices.Clip(before), line)...))
}

func appendSum(line []byte, crc uint32) []byte {
	line = append(line, sumKey...)
	line = append(line, '"')
	line = strconv.AppendUint(line, uint64(crc), 16)
	return append(line, "\"}\n"...)
}

// hasRightSum reports whether the text of a commit ends in the sum of the rest.
func hasRightSum(commit []byte) bool {
	at := bytes.LastIndex(commit, []byte(sumKey))
	var room [32]byte
	return at >= 0 && bytes.Equal(commit[at:], appendSum(room[:0], crcOf(commit[:at])))
}

func parseSeal(line []byte) (s seal) {
	gjson.Parse(syntax.AsString(line)).ForEach(func(key, value gjson.Result) bool {
		switch key.Str {
		case "commit":
			s.last = value.Int()
		case "ms":
			s.time = time.UnixMilli(value.Int())
		case "state":
			s.state = checksum(value.Str)
		case "sorted":
			s.isSorted = value.Bool()
		}
		return true
	})
	return s
}

// appendDone writes the line that follows a seal once the state has been replaced.
func (s seal) appendDone(line []byte) []byte {
	line = append(line, doneStart...)
	line = strconv.AppendInt(line, s.last, 10)
	return append(line, "}\n"...)
}
