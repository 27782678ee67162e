//go:build linux

package system

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stateup/stateup/scripts/testkit"
)

type event = map[string]any

// words are outside text that must stay plain keys.
var words = []string{"node.js", "c#", "$AAPL", "$int.add", "$$", "go", "7", "a b", "{{x}}"}

func choose[T any](random *rand.Rand, from ...T) T { return from[random.IntN(len(from))] }

func someWords(random *rand.Rand) []string {
	chosen := []string{}
	for _, i := range random.Perm(len(words))[:random.IntN(4)] {
		chosen = append(chosen, words[i])
	}
	return chosen
}

func examplePath(name string) string {
	return testkit.Must(filepath.Abs("../../scripts/examples/" + name + ".sh"))
}

// runExample runs an example on the events, on both stores, and checks its lines of output.
func runExample(t *testing.T, name string, events []event, prepare func(*testkit.Dir), check func(*testing.T, []string)) {
	testkit.NeedPrograms(t, "bash", "jq")
	t.Parallel()
	testkit.OnBothStores(t, func(t *testing.T, d *testkit.Dir) {
		if d.Command(examplePath(name)).Finish().Output() == "" {
			t.Error("its own data gave no result")
		}
		var lines strings.Builder
		for _, e := range events {
			testkit.Check(t, json.NewEncoder(&lines).Encode(e))
		}
		if d.Write("events", lines.String()); prepare != nil {
			prepare(d)
		}
		check(t, strings.Split(d.Command(examplePath(name), "events").Finish().Output(), "\n"))
	})
}

func sameLines(want []string) func(*testing.T, []string) {
	return func(t *testing.T, got []string) {
		if !slices.Equal(got, want) {
			t.Errorf("got %q\nwant %q", got, want)
		}
	}
}

func highest(scores map[string]int, count int) []string {
	keys := slices.SortedFunc(maps.Keys(scores), func(a, b string) int { return cmp.Or(scores[b]-scores[a], cmp.Compare(a, b)) })
	return keys[:min(count, len(keys))]
}

func bump(table map[string]map[string]int, row, column string, by int) {
	if table[row] == nil {
		table[row] = map[string]int{}
	}
	table[row][column] += by
}

func TestKeywordsExample(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	var events []event
	counts, reader := map[string]map[string]int{}, map[int]string{}
	for article := range 150 {
		user, keywords := choose(random, "u1", "u.2", "$u3"), someWords(random)
		events, reader[article] = append(events, event{"user": user, "article": article, "keywords": keywords}), user
		for _, keyword := range keywords {
			bump(counts, user, keyword, 1)
		}
	}
	runExample(t, "keywords", events, nil, func(t *testing.T, lines []string) {
		for _, line := range lines {
			var got struct {
				User    string
				Top     map[string]int
				History []int
			}
			testkit.Check(t, json.Unmarshal([]byte(line), &got))
			want := map[string]int{}
			for _, keyword := range highest(counts[got.User], 3) {
				want[keyword] = counts[got.User][keyword]
			}
			foreign := slices.ContainsFunc(got.History, func(article int) bool { return reader[article] != got.User })
			if len(lines) != 3 || !maps.Equal(got.Top, want) || len(got.History) != 5 || foreign {
				t.Errorf("got %s, want the top %v", line, want)
			}
		}
	})
}

func TestRecommenderExample(t *testing.T) {
	random, now := rand.New(rand.NewPCG(1, 2)), time.Date(2027, 1, 2, 12, 0, 0, 0, time.UTC)
	var events []event
	trending, interest, tags := map[string]int{}, map[string]map[string]int{}, map[string][]string{}
	for range 200 {
		age, user, kind := random.IntN(10), choose(random, "u1", "$u2"), choose(random, "like", "comment", "favourite", "post", "mention")
		post, posted := fmt.Sprint("p", age), now.Add(time.Duration(-12*age)*time.Hour)
		if tags[post] == nil {
			tags[post] = someWords(random)
		}
		events = append(events, event{"type": kind, "user": user, "post": post, "posted": posted, "tags": tags[post]})
		if weight := map[string]int{"like": 1, "comment": 3}[kind]; weight > 0 && posted.Add(72*time.Hour).After(now) {
			trending[post] += weight
		}
		for _, tag := range tags[post] {
			bump(interest, user, tag, map[string]int{"favourite": 5, "post": 4, "comment": 2, "mention": 1}[kind])
		}
	}
	user, relevance := events[0]["user"].(string), map[string]int{}
	for post := range tags {
		relevance[post] = 0
		for _, tag := range tags[post] {
			relevance[post] += interest[user][tag]
		}
	}
	ranking := func(title string, scores map[string]int) []string {
		lines := []string{title}
		for _, post := range highest(scores, 5) {
			lines = append(lines, fmt.Sprintf("%d\t%s", scores[post], post))
		}
		return lines
	}
	runExample(t, "recommender", events, func(d *testkit.Dir) { d.Env = append(d.Env, "STATEUP_NOW="+now.Format(time.RFC3339)) },
		sameLines(append(ranking("trending", trending), ranking("for "+user, relevance)...)))
}

func TestSharedCountersExample(t *testing.T) {
	random, total := rand.New(rand.NewPCG(1, 3)), 0
	const settings = "a/b/settings"
	events := []event{{"op": "put", "state": settings, "key": "$a.b", "value": []string{"it's"}}}
	for i := range 80 {
		e := event{"op": "drain", "state": []string{"a/b/counts", "c/d/counts"}[i%2], "key": "node.js", "into": "e/f/totals", "id": i % 40} // with replays
		if random.IntN(3) > 0 {
			e["op"], e["value"], total = "add", i, total+i
		}
		events = append(events, e)
	}
	// One writer takes every fourth event, so these keep their order.
	events = slices.Insert(events, 4, event{"op": "put", "state": settings, "key": "old", "value": 1})
	events = slices.Insert(events, 8, event{"op": "delete", "state": settings, "key": "old"})
	events = slices.Insert(events, 12, event{"op": "get", "state": settings, "key": "$a.b"})
	runExample(t, "shared-counters", events, nil, func(t *testing.T, lines []string) {
		sameLines([]string{"got " + settings + ` $a.b ["it's"]`, settings + ` {"$a.b":["it's"]}`})(t, []string{lines[0], lines[2]})
		sum, drained := 0, 0
		for _, line := range lines[1:] {
			var state struct {
				Count int `json:"node.js"`
			}
			_, value, _ := strings.Cut(line, " ")
			testkit.Check(t, json.Unmarshal([]byte(value), &state))
			sum, drained = sum+state.Count, state.Count
		}
		if sum != total || drained == 0 {
			t.Errorf("the counts add up to %d, not %d: %q", sum, total, lines)
		}
	})
}

func TestOpenConversationsExample(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 4))
	var events []event
	open := map[string]int{}
	for id := range 30 {
		var last event
		for version := range 1 + random.IntN(4) {
			last = event{"conversation": fmt.Sprint("$c", id), "version": version, "channel": choose(random, "$vip", "chat", "e.mail"), "status": choose(random, "open", "open", "closed")}
			events = append(events, slices.Repeat([]event{last}, 1+random.IntN(2))...)
		}
		if last["status"] == "open" {
			open[last["channel"].(string)]++
		}
	}
	random.Shuffle(len(events), func(i, j int) { events[i], events[j] = events[j], events[i] })
	runExample(t, "open-conversations", events, nil,
		sameLines([]string{fmt.Sprint("$vip ", open["$vip"]), fmt.Sprint("chat ", open["chat"]), fmt.Sprint("e.mail ", open["e.mail"])}))
}
