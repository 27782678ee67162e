package cmd

import (
	"errors"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/stateup/stateup/apply/history"
	"github.com/stateup/stateup/apply/store"
)

type trackOptions struct {
	keep int64
	stop bool
}

func newTrack(s *session) *cobra.Command {
	o := trackOptions{keep: history.KeepAsItIs}
	verb := &cobra.Command{
		Use:   "track STATE",
		Short: "Record every update from now on, for log, --at and undo",
		Long: `Record every update to a state from now on, whoever sends it. A missing state is
created. For a file, the record is the folder STATE.history. Values that are
deleted or expire stay in it until --keep pushes them out.`,
		Example: `  stateup track state.json --keep 100MB
  stateup track state.json --stop`,
		Args:              between(1, 1),
		ValidArgsFunction: s.completeState,
		RunE:              s.runs(func(args []string) error { return runTrack(s, &o, args[0]) }),
	}
	verb.Flags().Var(parsed{kind: "SIZE", initial: "1GB", set: func(text string) (err error) {
		o.keep, err = parseSize(text)
		return err
	}}, "keep", "drop the oldest part of the record past this size")
	verb.Flags().BoolVar(&o.stop, "stop", false, "stop recording, and delete the record")
	return verb
}

func runTrack(s *session, o *trackOptions, stateArg string) error {
	if o.stop && o.keep != history.KeepAsItIs {
		return usageError("--stop and --keep contradict each other")
	}
	l, err := s.locateStored("track", stateArg)
	if err != nil {
		return err
	}
	var outcome store.Outcome
	receipt := "the state is tracked"
	if o.stop {
		receipt = "the history was deleted"
		outcome, err = s.handle(l).StopTracking(s.ctx())
	} else {
		outcome, err = s.handle(l).Track(s.ctx(), o.keep)
	}
	s.endWrite(outcome, receipt)
	return err
}

// parseSize reads bytes with a unit as du and dd write it: MB is a million, and M or MiB is 2^20.
func parseSize(text string) (int64, error) {
	unit := strings.TrimLeft(text, "0123456789.")
	amount, err := strconv.ParseFloat(strings.TrimSuffix(text, unit), 64)
	unit = strings.ToUpper(strings.TrimSpace(unit))
	isKnown := unit == "" || unit == "B"
	decimal, binary := 1.0, 1.0
	for _, prefix := range []string{"K", "M", "G", "T"} {
		decimal, binary = decimal*1000, binary*1024
		switch unit {
		case prefix + "B":
			amount, isKnown = amount*decimal, true
		case prefix, prefix + "IB":
			amount, isKnown = amount*binary, true
		}
	}
	const most = 1e18
	if err != nil || !isKnown || amount < 1 || amount > most {
		return 0, errors.New("it is not a size such as 500KB, 20MB or 1GB")
	}
	return int64(amount), nil
}
