//go:build unix

package main

import (
	"bufio"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"strings"
	"time"
)

// counterAt names the counter that the i-th update adds to.
func counterAt(i int) (user, keyword string) {
	return fmt.Sprint("u", scattered(i, mediumUsers)), fmt.Sprint("keyword", i%30*3)
}

// reply times durable answers from --reply on 1 MB, against SQLite with a row for
// each counter and a commit for each update.
func reply() {
	const count = 20_000
	state := recommender(mediumUsers)
	rounds := 5
	if *fixedRounds > 0 {
		rounds = *fixedRounds
	}
	var together, alone, sqlite []time.Duration
	for range rounds {
		save("stateup.json", state)
		alone = append(alone, answerAll("stateup.json", count/20, 1)*20)
		save("stateup.json", state)
		together = append(together, answerAll("stateup.json", count, 32))
		if installed("sqlite3") {
			save("state.json", state)
			sqlite = append(sqlite, commitEachInSQLite("state.json", count))
		}
	}
	rate := func(times []time.Duration) string { return fmt.Sprintf("%.0f", count/median(times).Seconds()) }
	header("Durable increments on 1 MB", "a second")
	row("--reply, 32 in flight", rate(together))
	row("--reply, 1 in flight", rate(alone))
	if len(sqlite) == 0 {
		return
	}
	const differing = `select count(*) from counters where n is not
		(select value from stored where stored.user = counters.user and stored.keyword = counters.keyword)`
	if output("sqlite3", "state.db", "create temp table stored as "+countersIn("stateup.json")+"; "+differing) != "0" {
		log.Fatal("stateup and SQLite disagree")
	}
	row("SQLite (WAL, synchronous=FULL)", rate(sqlite))
	fmt.Println()
	atLeast("--reply's rate over SQLite's", ratio(median(sqlite), median(together)), 3)
}

// answerAll sends each update by itself, as soon as fewer than inFlight are unanswered.
func answerAll(state string, count, inFlight int) time.Duration {
	command := exec.Command("stateup", "apply", state, "--reply")
	input := must(command.StdinPipe())
	answers := bufio.NewReader(must(command.StdoutPipe()))
	started := time.Now()
	check(command.Start())
	for sent, answered := 0, 0; answered < count; {
		if sent < count && sent-answered < inFlight {
			user, keyword := counterAt(sent)
			must(io.WriteString(input, fmt.Sprintf(`{"user_keywords":{%q:{%q:{"$int.add":1}}}}`+"\n", user, keyword)))
			sent++
			continue
		}
		if answer := must(answers.ReadString('\n')); !strings.Contains(answer, `"applied","warnings":[]`) {
			log.Fatalf("the answer is %s", answer)
		}
		answered++
	}
	check(input.Close())
	check(command.Wait())
	return time.Since(started)
}

// countersIn is the query for the counters in a state's file.
func countersIn(state string) string {
	return fmt.Sprintf(`select u.key as user, k.key as keyword, k.value as value
		from json_each(cast(readfile('%s') as text), '$.user_keywords') u, json_each(u.value) k`, state)
}

func commitEachInSQLite(state string, count int) time.Duration {
	check(os.RemoveAll("state.db"))
	run("sqlite3", "state.db", `pragma journal_mode=wal;
		create table counters (user, keyword, n, primary key (user, keyword)) without rowid;
		insert into counters `+countersIn(state))
	save("updates.sql", "pragma synchronous=full;\n"+lines(count, func(i int) string {
		user, keyword := counterAt(i)
		return fmt.Sprintf("update counters set n = n + 1 where user = '%s' and keyword = '%s';", user, keyword)
	}))
	started := time.Now()
	run("sqlite3", "-bail", "state.db", ".read updates.sql")
	return time.Since(started)
}
