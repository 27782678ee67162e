//go:build unix

package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strconv"
	"strings"
)

// The numbers of users that give the three sizes of state.
const (
	smallUsers  = 3
	mediumUsers = 1_550
	largeUsers  = 143_500
)

const batchSize = 200_000

// The vocabularies of the two click logs. With the large one, most updates add a key.
const (
	smallVocabulary = 90
	largeVocabulary = 5_000
)

// fixedNow is the clock of the workloads that have deadlines. peer.py has it too.
const fixedNow = "2027-01-02T12:00:00Z"

const (
	counterPath   = "user_keywords.u1.keyword3"
	counterUpdate = `{"user_keywords":{"u1":{"keyword3":{"$int.add":1}}}}`
	counterMember = `"user_keywords":{"u1":{"keyword3":0}}`
)

// join returns count items with a separator between them.
func join(count int, separator string, item func(i int) string) string {
	var text strings.Builder
	for i := range count {
		if i > 0 {
			text.WriteString(separator)
		}
		text.WriteString(item(i))
	}
	return text.String()
}

// lines returns count items, each on a line.
func lines(count int, item func(i int) string) string { return join(count, "\n", item) + "\n" }

// numbered returns a function that puts its number in place of each <i> in the pattern.
func numbered(pattern string) func(i int) string {
	return func(i int) string { return strings.ReplaceAll(pattern, "<i>", strconv.Itoa(i)) }
}

// object returns an object of count members, in which <i> counts up.
func object(count int, member string) string { return "{" + join(count, ",", numbered(member)) + "}" }

// list returns a list of count elements, in which <i> counts up.
func list(count int, element string) string { return "[" + join(count, ",", numbered(element)) + "]" }

// scattered visits every number below n once, out of order, as i counts up to n.
func scattered(i, n int) int { return i * 7919 % n }

// recommender returns a state with, per user, 30 counters, 20 ids and a score.
func recommender(users int) string {
	random := rand.New(rand.NewPCG(1, 2))
	perUser := func(value func() string) string {
		return join(users, ",", func(u int) string { return fmt.Sprintf(`"u%d":%s`, u, value()) })
	}
	keywords := perUser(func() string {
		return "{" + join(30, ",", func(k int) string { return fmt.Sprintf(`"keyword%d":%d`, k*3, random.IntN(100)) }) + "}"
	})
	history := perUser(func() string {
		return "[" + join(20, ",", func(int) string { return fmt.Sprint(random.IntN(1e6)) }) + "]"
	})
	scores := perUser(func() string { return fmt.Sprint(random.Float64()*100 + 1) })
	return `{"user_keywords":{` + keywords + `},"history":{` + history + `},"score":{` + scores + "}}\n"
}

// clicks returns a log of updates for the medium state, of five commands each.
// Its three keywords come from a vocabulary of that many words.
func clicks(vocabulary int) string {
	random := rand.New(rand.NewPCG(3, 4))
	const line = `{"user_keywords":{"u%[1]d":{"keyword%[2]d":{"$int.add":1},"keyword%[3]d":{"$int.add":1},"keyword%[4]d":{"$int.add":1}}},` +
		`"history":{"u%[1]d":{"$list.append":%[5]d}},"score":{"u%[1]d":{"$float.add":0.25}}}`
	// A third each, since Python would keep only the last of a repeated key.
	third := vocabulary / 3
	return lines(batchSize, func(int) string {
		return fmt.Sprintf(line, random.IntN(mediumUsers), random.IntN(third), third+random.IntN(third), 2*third+random.IntN(third), random.IntN(1e6))
	})
}

// save writes and syncs a file, so that no timed sync has to flush it.
func save(name, text string) {
	file := must(os.Create(name))
	must(file.WriteString(text))
	check(file.Sync())
	check(file.Close())
}
