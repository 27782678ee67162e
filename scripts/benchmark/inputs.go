//go:build unix

package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
)

// The numbers of users that give the three sizes of state.
const (
	smallUsers  = 3
	mediumUsers = 1_550
	largeUsers  = 143_500
	batchSize   = 200_000
)

const (
	counterPath   = "user_keywords.u1.keyword3"
	counterUpdate = `{"user_keywords":{"u1":{"keyword3":{"$int.add":1}}}}`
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
func clicks(count int) string {
	random := rand.New(rand.NewPCG(3, 4))
	const line = `{"user_keywords":{"u%[1]d":{"keyword%[2]d":{"$int.add":1},"keyword%[3]d":{"$int.add":1},"keyword%[4]d":{"$int.add":1}}},` +
		`"history":{"u%[1]d":{"$list.append":%[5]d}},"score":{"u%[1]d":{"$float.add":0.25}}}` + "\n"
	return join(count, "", func(int) string {
		return fmt.Sprintf(line, random.IntN(mediumUsers), random.IntN(30), 30+random.IntN(30), 60+random.IntN(30), random.IntN(1e6))
	})
}

// save writes and syncs a file, so that no timed sync has to flush it.
func save(name, text string) {
	file := must(os.Create(name))
	must(file.WriteString(text))
	check(file.Sync())
	check(file.Close())
}

func megabytes(size float64) string { return fmt.Sprintf("%.1f MB", size/1e6) }
