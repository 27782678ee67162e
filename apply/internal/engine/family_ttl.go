package engine

import (
	"errors"
	"fmt"
	"time"

	"github.com/stateup/stateup/apply/internal/expiry"
	"github.com/stateup/stateup/apply/internal/tree"
)

// lifetime is the argument of $ttl.*: a time, or seconds from now.
type lifetime struct {
	at         time.Time
	seconds    float64
	isDuration bool
}

func readLifetime(v tree.Value) (l lifetime, ok bool) {
	if v.HasOrder() {
		return lifetime{seconds: v.Number().Float64(), isDuration: true}, true
	}
	if !v.Is(tree.String) {
		return l, false
	}
	if seconds, ok := expiry.ParseSeconds(v.Text()); ok {
		return lifetime{seconds: seconds, isDuration: true}, true
	}
	at, err := expiry.ParseTime(v.Text())
	return lifetime{at: at}, err == nil
}

func isDeadline(v tree.Value) bool {
	_, ok := readLifetime(v)
	return ok
}

func ttlSet(ctx commandContext, _ *tree.Node, arg argument) error {
	at, err := deadlineFrom(ctx, arg)
	if err != nil {
		return err
	}
	ctx.setDeadline(at, arg)
	return nil
}

func ttlDefault(ctx commandContext, _ *tree.Node, arg argument) error {
	at, err := deadlineFrom(ctx, arg)
	if err != nil {
		return err
	}
	if ctx.cursor().deadline().IsZero() {
		ctx.setDeadline(at, arg)
	}
	return nil
}

// deadlineFrom returns the deadline that an argument gives the target, or the zero time for null.
func deadlineFrom(ctx commandContext, arg argument) (time.Time, error) {
	l, _ := readLifetime(arg.Value)
	switch {
	case ctx.cursor().atRoot():
		return time.Time{}, errOnRoot
	case ctx.cursor().insideList():
		return time.Time{}, errors.New("cannot act inside a list, where places shift; keep such values in an object")
	case arg.Is(tree.Null):
		return time.Time{}, nil
	case l.seconds >= expiry.MaxSeconds:
		return time.Time{}, fmt.Errorf("needs a duration below 1e9 seconds, found %s; write a point in time as in RFC 3339", arg.Preview())
	case l.isDuration:
		l.at = ctx.now().Add(expiry.Duration(max(0, l.seconds)))
	}
	if l.at.UTC().Year() > 9999 {
		return time.Time{}, errors.New("needs a deadline before the year 10000")
	}
	return l.at.Truncate(time.Millisecond), nil
}

func (r *run) setDeadline(at time.Time, arg argument) {
	if !arg.Is(tree.Null) && !at.After(r.time) {
		r.removeTarget(arg.member)
		return
	}
	r.at.resolveDeadlines()
	previous := r.at.deadlines.Set(r.at.target(), at)
	if !at.Equal(previous) && r.wantsExplanation() {
		r.addChange(arg.member, Change{Kind: DeadlineChanged, Old: ShowDeadline(previous), New: ShowDeadline(at)})
	}
}
