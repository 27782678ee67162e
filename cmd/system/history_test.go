//go:build linux

package system

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/anishathalye/porcupine"

	"github.com/stateup/stateup/scripts/testkit"
)

// model is a counter, and a queue as words with a space after each.
type model struct {
	n     int
	queue string
}

// call is a command line, and what it does to the model: the next model, the output and the status.
type call struct {
	args []string
	step func(model) (model, string, int)
}

func randomCall(random *rand.Rand, id string) call {
	switch guess := random.IntN(3); random.IntN(5) {
	case 0:
		return call{[]string{"get", "@s", "n"}, func(m model) (model, string, int) { return m, strconv.Itoa(m.n), 0 }}
	case 1:
		return call{[]string{"int.add", "@s", "n", "1"}, func(m model) (model, string, int) {
			return model{m.n + 1, m.queue}, strconv.Itoa(m.n + 1), 0
		}}
	case 2:
		return call{[]string{"list.append", "@s", "queue", id}, func(m model) (model, string, int) {
			return model{m.n, m.queue + id + " "}, "", 0
		}}
	case 3:
		return call{[]string{"list.pop", "@s", "queue", "0"}, func(m model) (model, string, int) {
			if first, rest, ok := strings.Cut(m.queue, " "); ok {
				return model{m.n, rest}, first, 0
			}
			return m, "", 3
		}}
	default:
		return call{[]string{"apply", "@s", fmt.Sprintf(`{"n":{"$if.gt":%d,"$value.set":%[1]d}}`, guess)}, func(m model) (model, string, int) {
			if m.n > guess {
				return model{guess, m.queue}, "", 0
			}
			return m, "", 3
		}}
	}
}

func TestHistoriesAreLinearizable(t *testing.T) {
	checker := porcupine.Model{
		Init: func() any { return model{} },
		Step: func(state, input, output any) (bool, any) {
			next, printed, status := input.(call).step(state.(model))
			result := output.(testkit.Result)
			return strings.TrimSpace(result.Stdout) == printed && result.Status == status, next
		},
	}
	testkit.OnBothStores(t, func(t *testing.T, d *testkit.Dir) {
		for round := range uint64(10) { // short histories keep the check quick
			d.Stateup("value.set", "@s", ".", zero).Exits(0)
			histories, began := make([][]porcupine.Operation, 6), time.Now()
			testkit.Parallel(len(histories), func(client int) {
				random := rand.New(rand.NewPCG(round, uint64(client)))
				for i := range 12 {
					c := randomCall(random, strconv.Itoa(client*100+i))
					called := time.Since(began)
					result := d.Stateup(c.args...)
					histories[client] = append(histories[client],
						porcupine.Operation{ClientId: client, Input: c, Call: int64(called), Output: result, Return: int64(time.Since(began))})
				}
			})
			if !porcupine.CheckOperations(checker, slices.Concat(histories...)) {
				t.Fatalf("round %d is not linearizable", round)
			}
		}
	})
}
