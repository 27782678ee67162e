//go:build unix

package main

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// batch is a log of updates that a recommender would send, with the state that it meets.
type batch struct {
	name   string
	title  string
	job    string // of peer.py
	filter string // the same job for jaq, if there is one
	flags  string
	inputs func(random *rand.Rand) (state, updates string)
}

const clicksFilter = `reduce inputs as $u ($states[0];
	($u.score | keys[0]) as $id
	| reduce ($u.user_keywords[$id] | keys_unsorted[]) as $k (.; .user_keywords[$id][$k] += 1)
	| .history[$id] += [$u.history[$id]["$list.append"]] | .score[$id] += $u.score[$id]["$float.add"])`

func batchSection() section {
	s := section{name: "batch"}
	for _, b := range []batch{
		{name: "clicks", title: "clicks on 90 keywords", job: "merge", filter: clicksFilter, inputs: clickLog(smallVocabulary)},
		{name: "vocabulary", title: "clicks on 5,000 keywords", job: "merge", filter: clicksFilter, inputs: clickLog(largeVocabulary)},
		{name: "histories", title: "views, into capped histories", job: "histories", inputs: cappedHistories},
		{name: "seen", title: "events, each counted once", job: "count_once", inputs: eventsCountedOnce},
		{name: "decay", title: "interests that decay", job: "decay", inputs: decayingInterests},
		{name: "sessions", title: "hits on sessions that expire", job: "sessions", flags: "--now " + fixedNow, inputs: expiringSessions},
		{name: "leaderboards", title: "scores, into sorted boards", job: "leaderboards", inputs: leaderboards},
		{name: "profiles", title: "visits, mostly by new users", job: "profiles", inputs: newUsers},
	} {
		s.workloads = append(s.workloads, workload{b.name, b.run})
	}
	return s
}

func (b batch) run() {
	state, updates := b.inputs(rand.New(rand.NewPCG(7, 8)))
	save("updates.ndjson", updates)
	ours := stateupApply(append(strings.Fields(b.flags), "updates.ndjson")...)
	script := python(b.job, "updates.ndjson")
	contenders := []*contender{ours, script}
	if b.filter != "" && installed("jaq") { // the fastest of the three like it
		contenders = append(contenders, viaFlock("jaq", "-n --slurpfile states jaq.json '"+b.filter+"' updates.ndjson"))
	}
	startEachRunFrom(state, contenders...)
	race(7, contenders...)
	agree(ours, contenders[1:]...)

	input := float64(len(updates))
	printResults(fmt.Sprintf("200,000 %s (%s)", b.title, megabytes(input)), contenders...)
	atLeast("Python over stateup", ratio(script.took, ours.took), 3)
	atMost("memory over Python's plus the input", ours.peak/(script.peak+input), 1)
}

func clickLog(vocabulary int) func(*rand.Rand) (state, updates string) {
	return func(*rand.Rand) (state, updates string) { return recommender(mediumUsers), clicks(vocabulary) }
}

// cappedHistories keeps each user's last 50 views, and counts the views of each item.
func cappedHistories(random *rand.Rand) (state, updates string) {
	const line = `{"history":{"u%d":{"$list.append":{"item":%[2]d,"at":%[3]d},"$list.trim":-50}},"views":{"i%[2]d":{"$int.add":1}}}`
	state = `{"history":` + object(2_000, `"u<i>":`+list(20, `{"item":<i>,"at":1798000000}`)) + `,"views":{}}`
	updates = lines(batchSize, func(i int) string {
		return fmt.Sprintf(line, random.IntN(2_000), random.IntN(20_000), 1_798_000_000+i)
	})
	return state, updates
}

// eventsCountedOnce guards each event with its user's set of ids. One in ten is sent again.
func eventsCountedOnce(random *rand.Rand) (state, updates string) {
	const line = `{"seen":{"u%d":{"$if.lacks":"e%[2]d","$set.add":"e%[2]d"}},"clicks":{"i%[3]d":{"$int.add":1}}}`
	state = `{"seen":` + object(2_000, `"u<i>":`+list(20, `"old<i>"`)) + `,"clicks":{}}`
	var sent []string
	updates = lines(batchSize, func(i int) string {
		if i%10 == 9 {
			return sent[random.IntN(len(sent))]
		}
		event := fmt.Sprintf(line, random.IntN(2_000), i, random.IntN(20_000))
		sent = append(sent, event)
		return event
	})
	return state, updates
}

// decayingInterests adds to interests. One update in twenty fades a user's, and keeps the top 30.
func decayingInterests(random *rand.Rand) (state, updates string) {
	const (
		add  = `{"interest":{"u%d":{"topic%d":{"$float.add":%.2f}}}}`
		fade = `{"interest":{"u%d":{"$dict.each":{"$float.mul":0.9},"$dict.top":30}}}`
	)
	state = `{"interest":` + object(2_000, `"u<i>":`+object(30, `"topic<i>":1.<i>`)) + "}"
	updates = lines(batchSize, func(i int) string {
		if i%20 == 19 {
			return fmt.Sprintf(fade, random.IntN(2_000))
		}
		return fmt.Sprintf(add, random.IntN(2_000), random.IntN(500), random.Float64()*3)
	})
	return state, updates
}

// expiringSessions renews a session at each hit. Half of those in the state have expired.
func expiringSessions(random *rand.Rand) (state, updates string) {
	const (
		existing = 20_000
		line     = `{"sessions":{"s%d":{"page":"/item/%d","hits":{"$int.add":1},"$ttl.set":"30m"}}}`
	)
	expires := join(existing, ",", func(i int) string {
		return fmt.Sprintf(`"/sessions/s%d":"2027-01-02T%d:15:00.000Z"`, i, 11+i%2)
	})
	state = `{"sessions":` + object(existing, `"s<i>":{"page":"/","hits":3}`) + `,"$stateup":{"version":1,"expires":{` + expires + "}}}"
	updates = lines(batchSize, func(int) string { return fmt.Sprintf(line, random.IntN(3*existing), random.IntN(20_000)) })
	return state, updates
}

// leaderboards keeps the 100 best scores of each of 200 games.
func leaderboards(random *rand.Rand) (state, updates string) {
	const line = `{"boards":{"g%d":{"$list.append":{"user":"u%d","score":%d},"$list.sort":{"by":"score","reverse":true},"$list.trim":100}}}`
	state = `{"boards":` + object(200, `"g<i>":`+list(100, `{"user":"u<i>","score":<i>}`)) + "}"
	updates = lines(batchSize, func(int) string {
		return fmt.Sprintf(line, random.IntN(200), random.IntN(50_000), random.IntN(1e6))
	})
	return state, updates
}

// newUsers gives a small profile to each user at their first visit.
func newUsers(random *rand.Rand) (state, updates string) {
	const line = `{"users":{"u%[1]d":{"$value.default":{"name":"User %[1]d","plan":"free","tags":[]},` +
		`"visits":{"$int.add":1},"tags":{"$set.add":"t%[2]d"},"last":%[3]d}}}`
	state = `{"users":` + object(5_000, `"u<i>":{"name":"User <i>","plan":"paid","tags":["t1"],"visits":4,"last":1798000000}`) + "}"
	updates = lines(batchSize, func(i int) string {
		return fmt.Sprintf(line, random.IntN(300_000), random.IntN(20), 1_798_000_000+i)
	})
	return state, updates
}
