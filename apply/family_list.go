package apply

import (
	"errors"
	"fmt"
	"strconv"

	tree "github.com/stateup/stateup/apply/internal/oldtree"
)

func listAppend(_ *engine, list, value *tree.Node) error {
	list.Append(tree.New(value.Raw()))
	return nil
}

// forEachElement runs an action that cannot fail for each element of the argument.
func forEachElement(run action) action {
	return func(e *engine, list, values *tree.Node) error {
		for _, value := range values.Members() {
			_ = run(e, list, value)
		}
		return nil
	}
}

func listInsert(_ *engine, list, pair *tree.Node) error {
	index := pair.At(0).Number().Index()
	if index < 0 {
		index += list.Len()
	}
	list.Insert(max(0, min(index, list.Len())), tree.New(pair.At(1).Raw()))
	return nil
}

func listRemove(_ *engine, list, value *tree.Node) error {
	element := list.FindFirst(value)
	if element == nil {
		return notInList(value)
	}
	element.Remove()
	return nil
}

func notInList(value *tree.Node) error {
	return fmt.Errorf("found no %s in the list; $set.discard allows that", preview(value))
}

var errNothingToPop = errors.New("has nothing to pop")

func listPop(e *engine, list, index *tree.Node) error {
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
		return fmt.Errorf("index %s", outOfRange(index.Raw(), list))
	}
	element.Remove()
	e.report.Popped = Value{element}
	return nil
}

func listTrim(_ *engine, list, count *tree.Node) error {
	list.Trim(count.Number().Index())
	return nil
}

func listSort(_ *engine, list, argument *tree.Node) error {
	order, _ := sortOrder(argument)
	misfit := list.Sort(order)
	if misfit < 0 {
		return nil
	}
	at := Path{strconv.Itoa(misfit)}
	if order.ByKey {
		at = append(at, order.Key)
	}
	return fmt.Errorf("%w at %s", needs("all numbers or all strings", order.Of(list.At(misfit))), at)
}

func sortOrder(argument *tree.Node) (order tree.Order, ok bool) {
	if !argument.Is(tree.Object) {
		return order, argument.Is(tree.Null)
	}
	for _, member := range argument.Members() {
		switch {
		case member.Key() == "by" && member.Is(tree.String):
			order.ByKey, order.Key = true, member.Text()
		case member.Key() == "reverse" && member.Is(tree.Bool):
			order.Reverse = member.IsTrue()
		default:
			return order, false
		}
	}
	return order, true
}

// each is $list.each and $dict.each.
func each(e *engine, _, _ *tree.Node) error {
	update := e.at
	e.eachMember(func() bool {
		if e.check(update, false) == isTrue {
			e.at = update
			e.update(update)
		}
		return e.fatal == nil
	})
	return nil
}
