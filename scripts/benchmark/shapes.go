//go:build unix

package main

import (
	"fmt"
	"strconv"
	"strings"
)

// shapes times one increment on states of about 20 MB that are unlike the recommender's.
func shapes() {
	const counter = `"user_keywords":{"u1":{"keyword3":0}}`
	object := func(count int, member string) string {
		return "{" + join(count, ",", func(i int) string { return strings.ReplaceAll(member, "<i>", strconv.Itoa(i)) }) + "}"
	}
	save("s.json", recommender(18_000))
	header("One increment", "size", "stateup", "over the floor", "jaq over stateup")
	for _, shape := range []struct{ name, state string }{
		{"indented", output("stateup", "apply", "s.json", "{}", "--pretty", "-o", "-")},
		{"deep", `{"d":` + strings.Repeat(`{"a":"`+strings.Repeat("x", 200_000)+`","b":`, 100) + "0" + strings.Repeat("}", 100) + "," + counter + "}"},
		{"one huge list", `{"l":[` + join(2_600_000, ",", strconv.Itoa) + "]," + counter + "}"},
		{"one wide object", `{"user_keywords":{"u1":` + object(1_100_000, `"keyword<i>":1`) + "}}"},
		{"long strings", `{"s":` + object(2_000, `"<i>":"`+strings.Repeat(`lorem ipsum dolor sit amet,\n`, 350)+`"`) + "," + counter + "}"},
		{"non-ASCII keys", `{"user_keywords":{"u1":{"keyword3":0,` + object(900_000, `"ключ日本<i>":1`)[1:] + "}}"},
		{"escaped keys", `{"user_keywords":{"u1":{"keyword3":0,` + object(800_000, `"caf\u00e9\u65e5<i>":1`)[1:] + "}}"},
		{"floats", `{"f":[` + join(1_000_000, ",", func(i int) string { return fmt.Sprint(1 / float64(i+3)) }) + "]," + counter + "}"},
		{"a NaN near the end", strings.TrimSuffix(recommender(30_000), "}\n") + `,"loss":NaN}`},
		{"many deadlines", `{"t":` + object(400_000, `"k<i>":1`) + "," + counter +
			`,"$stateup":{"version":1,"expires":` + object(400_000, `"/t/k<i>":"2999-01-01T00:00:00.000Z"`) + "}}"},
	} {
		ours, floor := newContender("stateup", "stateup", "apply", "stateup.json", counterUpdate), newContender("floor", "floor", "floor.json")
		contenders := []*contender{ours, floor}
		if installed("jaq") && !strings.Contains(shape.state, "NaN") { // which it cannot read
			contenders = append(contenders, jqIncrement("jaq"))
		}
		for _, c := range contenders {
			save(c.name+".json", shape.state)
		}
		race(5, contenders...)
		overJaq := "none"
		if len(contenders) > 2 {
			agree(contenders[2])
			overJaq = times(ratio(contenders[2].took, ours.took))
		}
		row(shape.name, megabytes(float64(len(shape.state))), millis(ours.took), times(ratio(ours.took, floor.took)), overJaq)
	}
}
