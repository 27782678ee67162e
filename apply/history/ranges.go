package history

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Range is the updates from First to Last, both included.
type Range struct{ First, Last int64 }

// ParseRange reads N or N-M. A number may have the # that the log prints.
func ParseRange(text string) (Range, error) {
	firstText, lastText, isPair := strings.Cut(text, "-")
	if !isPair {
		lastText = firstText
	}
	first, firstOK := parseNumber(firstText)
	last, lastOK := parseNumber(lastText)
	if !firstOK || !lastOK || first < 1 || last < first {
		return Range{}, fmt.Errorf("%q is not an update's number such as 812, or a range such as 812-815", text)
	}
	return Range{first, last}, nil
}

func parseNumber(text string) (number int64, ok bool) {
	unsigned, err := strconv.ParseUint(strings.TrimPrefix(text, "#"), 10, 62)
	return int64(unsigned), err == nil
}

// Ranges is a set of updates. Those that this package returns are in order, and
// do not touch each other.
type Ranges []Range

// tidy returns the same updates, in order, in as few ranges as can be.
func (r Ranges) tidy() Ranges {
	var result Ranges
	for _, next := range slices.SortedFunc(slices.Values(r), func(a, b Range) int { return cmp.Compare(a.First, b.First) }) {
		result = result.with(next)
	}
	return result
}

// with adds a range that starts no earlier than any other.
func (r Ranges) with(next Range) Ranges {
	if last := len(r) - 1; last >= 0 && next.First <= r[last].Last+1 {
		r[last].Last = max(r[last].Last, next.Last)
		return r
	}
	return append(r, next)
}

// has, hasRange and hasAll need r to be tidy.
func (r Ranges) has(number int64) bool { return r.hasRange(Range{number, number}) }

func (r Ranges) hasRange(wanted Range) bool {
	at, _ := slices.BinarySearchFunc(r, wanted.Last, func(one Range, last int64) int { return cmp.Compare(one.Last, last) })
	return at < len(r) && r[at].First <= wanted.First
}

func (r Ranges) hasAll(wanted Ranges) bool {
	return !slices.ContainsFunc(wanted, func(one Range) bool { return !r.hasRange(one) })
}

// String returns the form "#3, #7-9", cut short if it is long.
func (r Ranges) String() string {
	const most = 4
	if len(r) > most {
		return r[:most-1].String() + ", …, " + r[len(r)-1:].String()
	}
	texts := make([]string, len(r))
	for i, one := range r {
		texts[i] = fmt.Sprintf("#%d", one.First)
		if one.Last > one.First {
			texts[i] += fmt.Sprintf("-%d", one.Last)
		}
	}
	return strings.Join(texts, ", ")
}

// JSON returns a list of pairs.
func (r Ranges) JSON() string {
	pairs := make([]string, len(r))
	for i, one := range r {
		pairs[i] = fmt.Sprintf("[%d,%d]", one.First, one.Last)
	}
	return "[" + strings.Join(pairs, ",") + "]"
}
