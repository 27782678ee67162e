package tree_test

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stateup/stateup/apply/internal/number"
	"github.com/stateup/stateup/apply/internal/tree"
)

// Blocks and indexes come into play only in large containers under many edits.
// These tests hold them against a plain slice.

func parse(t *testing.T, text string) *tree.Tree {
	document, problem := tree.ParsePlain(text)
	if problem != nil {
		t.Fatal(problem)
	}
	return document
}

func rendered(document *tree.Tree) string {
	pieces, _ := document.Render(tree.Layout{}, math.MaxInt)
	return string(slices.Concat(pieces...))
}

func literal(value int) tree.Value { return tree.Literal(strconv.Itoa(value)) }

func equalTo(value tree.Value) tree.Query { return tree.Query{{Value: value}} }

func members(container *tree.Node) (nodes []*tree.Node) {
	container.Visit(nil, func(member *tree.Node, _ int) bool {
		member.Pin()
		nodes = append(nodes, member)
		return true
	})
	return nodes
}

// mix returns a source of operations that favours a few, different ones for each seed.
func mix(random *rand.Rand, kinds int) func() int {
	favoured := random.Perm(kinds)[:3]
	return func() int {
		if random.IntN(200) == 0 {
			return random.IntN(kinds)
		}
		return favoured[random.IntN(len(favoured))]
	}
}

func TestListAgainstASlice(t *testing.T) {
	text := func(model []int) string { return strings.ReplaceAll(fmt.Sprint(model), " ", ", ") }
	for seed := range uint64(60) {
		random := rand.New(rand.NewPCG(seed, 0))
		model := make([]int, 3000)
		for i := range model {
			model[i] = random.IntN(4000)
		}
		document, next := parse(t, text(model)), mix(random, 9)
		list := document.Root()
		for step := 0; step < 3000 && len(model) > 2; step++ {
			value, at := random.IntN(4000), random.IntN(len(model))
			node, first := literal(value), slices.Index(model, value)
			if found := list.Contains(equalTo(tree.Literal(node.JSON() + ".0"))); found != (first >= 0) || list.Len() != len(model) {
				t.Fatalf("seed %d, step %d: Find(%d) is %v", seed, step, value, found)
			}
			switch next() {
			case 0, 1:
				list.Append(node)
				model = append(model, value)
			case 2:
				list.Insert(at, document.New(node))
				model = slices.Insert(model, at, value)
			case 3:
				list.At(at - len(model)).Remove()
				model = slices.Delete(model, at, at+1)
			case 4:
				list.At(at).SetNumber(number.FromInt(int64(value)))
				model[at] = value
			case 5:
				if first >= 0 {
					list.First(equalTo(node)).Remove()
					model = slices.Delete(model, first, first+1)
				}
			case 6:
				list.RemoveAll(equalTo(node))
				model = slices.DeleteFunc(model, func(v int) bool { return v == value })
			case 7:
				list.Trim(1 - len(model))
				list.Trim(len(model) - 2)
				model = model[1 : len(model)-1]
			case 8:
				list.Sort(tree.Order{})
				if !slices.IsSorted(model) {
					slices.Sort(model)
				}
			}
		}
		if rendered(document) != text(model) {
			t.Fatalf("seed %d: the list differs from its model", seed)
		}
	}
}

func TestSortingAgainIsStable(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	document := parse(t, "[]")
	list := document.Root()
	for step := range 1500 {
		for i := range random.IntN(4) {
			score := strconv.Itoa(random.IntN(9))
			if at := random.IntN(list.Len() + 1); at < list.Len() && random.IntN(3) > 0 {
				list.At(at).Get("s").Set(tree.Literal(score))
			} else {
				list.Insert(at, document.New(tree.Literal(fmt.Sprintf(`{"s":%s,"id":"%d.%d"}`, score, step, i))))
			}
		}
		order, want := tree.Order{ByKey: true, Key: "s", Reverse: step >= 1000}, members(list)
		slices.SortStableFunc(want, func(a, b *tree.Node) int {
			if order.Reverse {
				a, b = b, a
			}
			return tree.Compare(a.Get("s").Value(), b.Get("s").Value())
		})
		if list.Sort(order) != -1 || !slices.Equal(members(list), want) {
			t.Fatalf("step %d: not the stable order", step)
		}
	}
	list.At(5).Get("s").Set(tree.Literal(`"x"`))
	if list.Sort(tree.Order{ByKey: true, Key: "s", Reverse: true}) != 5 {
		t.Error("the misfit was not found")
	}
}

func TestTrimDropsUnreadBlocks(t *testing.T) {
	for keep, want := range map[int]string{2: "[1,7]", -2: "[7,2]", 0: "[]"} {
		document := parse(t, "[1,"+strings.Repeat("7,", 9000)+"2]")
		document.Root().Trim(keep)
		if rendered(document) != want {
			t.Errorf("keeping %d gave %.50s", keep, rendered(document))
		}
	}
}

func TestObjectAgainstAMap(t *testing.T) {
	for seed := range uint64(40) {
		random := rand.New(rand.NewPCG(seed, 1))
		newKey := func() string { return strings.Repeat("é", random.IntN(3)*4) + strconv.Itoa(random.IntN(600)) }
		model, text := map[string]int{}, ""
		for range 1000 { // with repeated keys, some of them escaped
			key, value := newKey(), random.IntN(50)
			model[key] = value
			text += fmt.Sprintf([]string{`,%q:%d`, `,%+q:%d`}[random.IntN(2)], key, value)
		}
		document, next := parse(t, "{"+text[1:]+"}"), mix(random, 5)
		object := document.Root()
		for step := range 1 << (seed % 12) {
			key, other, value := newKey(), newKey(), random.IntN(50)
			member := object.Get(key)
			if want, ok := model[key]; ok != (member != nil) || ok && member.Value().JSON() != strconv.Itoa(want) {
				t.Fatalf("seed %d, step %d: %s is %v", seed, step, key, member)
			}
			switch operation := next(); {
			case member == nil:
				object.Add(key, "", document.New(literal(value)))
				model[key] = value
			case operation == 0:
				member.Remove()
				delete(model, key)
			case operation == 1 && object.Get(other) == nil:
				member.Rename(strconv.Quote(other))
				model[other] = model[key]
				delete(model, key)
			case operation == 2:
				object.KeepTop(len(model) - 1)
				delete(model, slices.MaxFunc(slices.Collect(maps.Keys(model)), func(a, b string) int { return cmp.Or(model[b]-model[a], cmp.Compare(a, b)) }))
			default:
				member.Set(literal(value))
				model[key] = value
			}
		}
		saved := map[string]int{}
		for _, member := range members(parse(t, rendered(document)).Root()) {
			saved[member.Key()] = member.Number().Index()
		}
		if !maps.Equal(saved, model) || object.Len() != len(model) {
			t.Fatalf("seed %d: the object differs from its model", seed)
		}
	}
}

// The decoder sees the text through a window, whose edges may cut a word.
func TestNonFiniteFloatsAtEveryOffset(t *testing.T) {
	for padding := range 30 {
		text := "[" + strings.Repeat(" ", padding) + strings.Repeat(`NaN,-Infinity,"NaN",Infinity,`, 1000) + "0]"
		for i, element := range members(parse(t, text).Root())[:4000] {
			if want := []string{"NaN", "-Infinity", `"NaN"`, "Infinity"}[i%4]; element.Value().JSON() != want {
				t.Fatalf("with padding %d, element %d is %s", padding, i, element.Value().JSON())
			}
		}
	}
}

func TestSortingTellsApartKeysThatLookAlike(t *testing.T) {
	huge := strings.Repeat("9", 400)
	for _, sorted := range [][]string{
		{"-Infinity", "-" + huge + "9", "-" + huge, "-1", "9007199254740992.0", "9007199254740993", "1e308", huge, huge + "0", "Infinity"},
		{`""`, `"\u0000"`, `"keyword1"`, `"keyword10"`, `"keyword2"`, `"keyword2 "`, `"é"`},
	} {
		for seed := range uint64(20) {
			shuffled, want := slices.Clone(sorted), slices.Clone(sorted)
			rand.New(rand.NewPCG(seed, 0)).Shuffle(len(shuffled), reflect.Swapper(shuffled))
			order := tree.Order{Reverse: seed%2 == 1}
			if order.Reverse {
				slices.Reverse(want)
			}
			document, problem := tree.Parse("["+strings.Join(shuffled, ",")+"]", "")
			if problem != nil {
				t.Fatal(problem)
			}
			document.Root().Sort(order)
			if got := rendered(document); got != "["+strings.Join(want, ",")+"]" {
				t.Errorf("%v sorts as %s", shuffled, got)
			}
		}
	}
}
