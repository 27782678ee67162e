//go:build unix

package main

import "strings"

// verbs times everything else on the large state, against one increment.
func verbs() {
	state := recommender(largeUsers)
	save("s.json", state)
	save("old.json", state)
	run("stateup", "int.add", "old.json", "user_keywords.u70000.keyword3", "1000", "-o", "new.json")
	var contenders []*contender
	for _, line := range []string{
		"apply s.json " + counterUpdate,
		"int.add s.json " + counterPath + " 1",
		"list.append s.json history.u9 7",
		"get s.json " + counterPath,
		"if.exists s.json " + counterPath + " true",
		"ttl s.json " + counterPath,
		"keys s.json user_keywords",
		"get s.json history.u9 --lines",
		"len s.json user_keywords",
		"top s.json score",
		"get s.json",
		"diff old.json new.json",
		`apply s.json --type merge-patch {"score":{"u9":1}} -o -`,
		`apply s.json --type json-patch [{"op":"copy","from":"/score/u1","path":"/history/u9/-"}]`,
		`dict.each s.json score {"$float.mul":0.9}`,
		"apply s.json {} --pretty -o -",
		"apply s.json {} --sort-keys -o -",
	} {
		contenders = append(contenders, newContender(line, append([]string{"stateup"}, strings.Fields(line)...)...))
	}
	race(5, contenders...)
	header("On 93 MB", "median", "against one increment", "peak memory")
	for _, c := range contenders {
		row("`"+c.name+"`", millis(c.took), times(ratio(c.took, contenders[0].took)), megabytes(c.peak))
	}
}
