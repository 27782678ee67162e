//go:build linux

package system

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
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

// killed is the status of a call that may or may not have taken effect.
const killed = -1

// checkHistory has six clients make random calls through run, and checks that some order explains the results.
func checkHistory(d *testkit.Dir, seed uint64, run func(client, turn int, args []string) testkit.Result) {
	d.Stateup("value.set", "@s", ".", zero).Exits(0)
	histories, began := make([][]porcupine.Operation, 6), time.Now()
	testkit.Parallel(len(histories), func(client int) {
		random := rand.New(rand.NewPCG(seed, uint64(client)))
		for turn := range 12 {
			c := randomCall(random, strconv.Itoa(client*100+turn))
			called := time.Since(began)
			result := run(client, turn, c.args)
			returned := time.Since(began)
			if result.Status == killed {
				returned = math.MaxInt64 // taking effect after all the others is not taking effect
			}
			histories[client] = append(histories[client],
				porcupine.Operation{ClientId: client, Input: c, Call: int64(called), Output: result, Return: int64(returned)})
		}
	})
	checker := porcupine.Model{
		Init: func() any { return model{} },
		Step: func(state, input, output any) (bool, any) {
			next, printed, status := input.(call).step(state.(model))
			result := output.(testkit.Result)
			return result.Status == killed || strings.TrimSpace(result.Stdout) == printed && result.Status == status, next
		},
	}
	if !porcupine.CheckOperations(checker, slices.Concat(histories...)) {
		d.T.Fatalf("the history from the seed %d is not linearizable", seed)
	}
}

func TestHistoriesAreLinearizable(t *testing.T) {
	testkit.OnBothStores(t, func(_ *testing.T, d *testkit.Dir) {
		for seed := range uint64(10) { // short histories keep the check quick
			checkHistory(d, seed, func(_, _ int, args []string) testkit.Result { return d.Stateup(args...) })
		}
	})
}

// Three of the clients each have one mishap, as they send a commit with the lease held.
func TestHistoriesAreLinearizableWhenLeaseHoldersDie(t *testing.T) {
	d, server := start(t), testkit.StartServer(t)
	d.Env = []string{"STATEUP_STORE=" + server.URL()}
	mishaps := []func(holder *os.Process) testkit.Fault{
		func(holder *os.Process) testkit.Fault { // killed before its commit arrives
			_ = holder.Kill()
			return testkit.Fault{Withhold: true}
		},
		func(holder *os.Process) testkit.Fault { // killed, but its commit arrives
			_ = holder.Kill()
			return testkit.Fault{}
		},
		func(holder *os.Process) testkit.Fault { // stopped, and its commit arrives after its lease has lapsed
			_ = holder.Signal(syscall.SIGSTOP)
			time.Sleep(2500 * time.Millisecond)
			_ = holder.Signal(syscall.SIGCONT)
			return testkit.Fault{}
		},
	}
	happened := make([]atomic.Bool, len(mishaps))
	checkHistory(d, 1, func(client, turn int, args []string) testkit.Result {
		if client >= len(mishaps) || turn < 2*client || happened[client].Load() {
			return d.Stateup(args...)
		}
		started := make(chan *os.Process, 1)
		proxy := testkit.Proxy{Intercept: func(command testkit.Command) testkit.Fault {
			if command.Operation() != "commit" || happened[client].Swap(true) {
				return testkit.Fault{}
			}
			return mishaps[client](<-started)
		}}
		process := d.Command("stateup", append(args, "--store", proxy.Start(t, server))...).Begin()
		started <- process.Process
		return process.Finish()
	})
	for client := range happened {
		if !happened[client].Load() {
			t.Errorf("client %d had no mishap", client)
		}
	}
}
