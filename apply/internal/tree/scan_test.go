package tree_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"runtime"
	"strings"
	"testing"

	"github.com/stateup/stateup/apply/internal/tree"
)

// largeValue is JSON of about size bytes, whose strings look like structure.
func largeValue(random *rand.Rand, size int) string {
	if size < 20 {
		return []string{"1", `",\"a\":1,"`, `"],"`, `",1,2]"`, `",{"`, "[]", `{"a":[1,2]}`}[random.IntN(7)]
	}
	count := []int{1, 2, 3, 40, size / 10}[random.IntN(5)]
	members, isObject := make([]string, count), random.IntN(2) == 0
	for i := range members {
		if members[i] = largeValue(random, size/count-1); isObject {
			members[i] = fmt.Sprintf(`"%d":%s`, i, members[i])
		}
	}
	joined := strings.Join(members, []string{",", " ,\n "}[random.IntN(2)])
	if isObject {
		return "{" + joined + "}"
	}
	return "[" + joined + " ]"
}

// outline is all that the tree believes about a text, or what it finds wrong.
func outline(text string) (outline string, valid bool) {
	document, problem := tree.ParsePlain(text)
	if problem != nil {
		return fmt.Sprint(problem.Offset, problem.Cause), false
	}
	var seen strings.Builder
	var visit func(*tree.Node)
	visit = func(n *tree.Node) {
		fmt.Fprint(&seen, n.Key(), ":", len(n.Value().JSON()), " ")
		if n.Is(tree.Container) && len(n.Value().JSON()) > 1000 {
			for _, member := range members(n) {
				visit(member)
			}
			fmt.Fprint(&seen, n.Len())
			if n.Is(tree.List) {
				n.Append(tree.Literal("0"))
			}
		}
	}
	visit(document.Root())
	return seen.String() + rendered(document), true
}

func TestScanningInHalvesChangesNothing(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	long := strings.Repeat("1,", 300_000)
	texts := []string{
		"[[" + long + strings.Repeat("[", 9_998) + strings.Repeat("]", 9_998) + "]]",
		"[[" + long + strings.Repeat("[", 9_999) + strings.Repeat("]", 9_999) + "]]",
		"[" + long + "1}", "[" + long + "1]]", `{"a":[` + long + `1],2}`, "[" + long,
	}
	for seed := range uint64(30) {
		random := rand.New(rand.NewPCG(seed, 2))
		text := largeValue(random, 900_000)
		if at := len(text)/2 + random.IntN(len(text)/2); seed%3 == 0 {
			text = text[:at] + string(`,:"]}x`[random.IntN(6)]) + text[at+1:]
		}
		texts = append(texts, text)
	}
	for i, text := range texts {
		runtime.GOMAXPROCS(1)
		whole, valid := outline(text)
		runtime.GOMAXPROCS(2)
		if halves, _ := outline(text); halves != whole || valid != json.Valid([]byte(text)) {
			t.Errorf("text %d: in one piece %.100q, in halves %.100q", i, whole, halves)
		}
	}
}
