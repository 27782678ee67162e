//go:build unix

package main

import (
	"fmt"
	"strings"
)

// shape is a state of about 20 MB that is unlike the recommender's.
type shape struct {
	name  string
	state func() string
}

// besideCounter returns a state that holds the value and then the counter.
func besideCounter(value string) string { return `{"v":` + value + "," + counterMember + "}" }

// aroundCounter returns a state whose counter has count neighbours.
func aroundCounter(count int, member string) string {
	return `{"user_keywords":{"u1":{"keyword3":0,` + join(count, ",", numbered(member)) + "}}}"
}

var shapes = []shape{
	{"indented", func() string {
		save("compact.json", recommender(18_000))
		return output("stateup", "apply", "compact.json", "{}", "--pretty", "-o", "-")
	}},
	{"deep", func() string {
		level := `{"a":"` + strings.Repeat("x", 200_000) + `","b":`
		return besideCounter(strings.Repeat(level, 100) + "0" + strings.Repeat("}", 100))
	}},
	{"huge-list", func() string { return besideCounter(list(2_600_000, "<i>")) }},
	{"wide-object", func() string { return `{"user_keywords":{"u1":` + object(1_100_000, `"keyword<i>":1`) + "}}" }},
	{"long-strings", func() string {
		return besideCounter(object(2_000, `"<i>":"`+strings.Repeat(`lorem ipsum dolor sit amet,\n`, 350)+`"`))
	}},
	{"non-ascii-keys", func() string { return aroundCounter(900_000, `"ключ日本<i>":1`) }},
	{"escaped-keys", func() string { return aroundCounter(800_000, `"caf\u00e9\u65e5<i>":1`) }},
	{"floats", func() string {
		return besideCounter("[" + join(1_000_000, ",", func(i int) string { return fmt.Sprint(1 / float64(i+3)) }) + "]")
	}},
	{"nan-near-the-end", func() string { return strings.TrimSuffix(recommender(30_000), "}\n") + `,"loss":NaN}` }},
}

func shapesSection() section {
	s := section{name: "shapes", columns: []string{"One increment", "size", "stateup", "over the floor", "jaq over stateup"}}
	for _, shape := range shapes {
		s.workloads = append(s.workloads, workload{shape.name, shape.run})
	}
	return s
}

func (s shape) run() {
	state := s.state()
	ours := stateupApply(counterUpdate)
	floor := newContender("floor", "floor", "floor.json")
	jaq := jqIncrement("jaq")
	withJaq := installed("jaq") && !strings.Contains(state, "NaN") // which it cannot read
	contenders := []*contender{ours, floor}
	if withJaq {
		contenders = append(contenders, jaq)
	}
	for _, c := range contenders {
		save(c.file(), state)
	}
	race(5, contenders...)
	jaqOverUs := "none"
	if withJaq {
		agree(ours, jaq)
		jaqOverUs = times(ratio(jaq.took, ours.took))
	}
	row(s.name, megabytes(float64(len(state))), millis(ours.took), times(ratio(ours.took, floor.took)), jaqOverUs)
}
