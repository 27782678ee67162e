package engine

import (
	"errors"
	"fmt"
	"strconv"

	"github.com/stateup/stateup/apply/internal/keypath"
	"github.com/stateup/stateup/apply/internal/tree"
)

func listAppend(_ commandContext, list *tree.Node, arg argument) error {
	list.Append(arg.Value)
	return nil
}

func listExtend(_ commandContext, list *tree.Node, arg argument) error {
	list.Extend(arg.Value)
	return nil
}

func listInsert(ctx commandContext, list *tree.Node, pair argument) error {
	index := pair.At(0).Number().Index()
	if index < 0 {
		index += list.Len()
	}
	list.Insert(max(0, min(index, list.Len())), ctx.cursor().tree.New(pair.At(1)))
	return nil
}

func listRemove(_ commandContext, list *tree.Node, arg argument) error {
	element := list.First(tree.Query{{Value: arg.Value}})
	if element == nil {
		return noSuchElement(arg.Value)
	}
	element.Remove()
	return nil
}

func noSuchElement(value tree.Value) error {
	return fmt.Errorf("found no %s in the list; $set.discard allows that", value.Preview())
}

var errNothingToPop = errors.New("has nothing to pop")

func listPop(ctx commandContext, list *tree.Node, index argument) error {
	if list == nil {
		return fmt.Errorf("%w: the list is missing", errNothingToPop)
	}
	if list.Len() == 0 {
		return fmt.Errorf("%w: the list is empty", errNothingToPop)
	}
	at := -1
	if index.Is(tree.Number) {
		at = index.Number().Index()
	}
	element := list.At(at)
	if element == nil {
		return outOfRange(index.JSON(), list)
	}
	element.Remove()
	ctx.popped(element.Value())
	return nil
}

func listTrim(_ commandContext, list *tree.Node, count argument) error {
	list.Trim(count.Number().Index())
	return nil
}

func listSort(_ commandContext, list *tree.Node, arg argument) error {
	order, _ := sortOrder(arg.Value)
	misfit := list.Sort(order)
	if misfit < 0 {
		return nil
	}
	at := keypath.Path{strconv.Itoa(misfit)}
	if order.ByKey {
		at = append(at, order.Key)
	}
	return fmt.Errorf("%w at %s", needs("all numbers or all strings", order.Part(list.At(misfit))), at)
}

func sortOrder(v tree.Value) (order tree.Order, ok bool) {
	if !v.Is(tree.Object) {
		return order, v.Is(tree.Null)
	}
	for key, value := range v.Members {
		switch {
		case key == "by" && value.Is(tree.String):
			order.ByKey, order.Key = true, value.Text()
		case key == "reverse" && value.Is(tree.Bool):
			order.Reverse = value.IsTrue()
		default:
			return order, false
		}
	}
	return order, true
}

func listUpsert(ctx commandContext, list *tree.Node, arg argument) error {
	by, records := arg.Child("by").Text(), arg.Child("records")
	index := 0
	for _, record := range records.Members {
		if !record.Is(tree.Object) || record.Child(by).Kind() == tree.Missing {
			return fmt.Errorf("needs the key %s in every record, found %s at records.%d", quoteKey(by), record.Preview(), index)
		}
		index++
	}
	list.ExpectQueries(index)
	for _, record := range records.Members {
		element := list.First(tree.Query{{Path: []string{by}, Value: record.Child(by)}})
		if element == nil {
			list.Append(record)
		} else {
			ctx.mergeInto(element, record, arg)
		}
	}
	return nil
}

// each is $list.each and $dict.each.
func each(ctx commandContext, _ *tree.Node, arg argument) error {
	ctx.applyToEach(arg.member)
	return nil
}
