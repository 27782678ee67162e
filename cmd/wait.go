package cmd

import (
	"errors"
	"time"

	"github.com/spf13/cobra"

	"github.com/stateup/stateup/apply/txn"
)

func addWaitFlag(verb *cobra.Command, patience *time.Duration) {
	verb.Flags().Var(durationFlag(patience, ""), "wait", `while the answer is "no", try again at each change, for this long`)
}

// await runs attempt on the state at l until it is done, or patience has run
// out. A missing file is {}, since it may be what is being waited for.
func (s *session) await(l location, patience time.Duration, attempt func(*txn.Source) (done bool, err error)) error {
	if s.at != nil {
		return usageError("--wait cannot go with --at, as the past does not change")
	}
	if err := l.checkRereadable("--wait"); err != nil {
		return err
	}
	state := s.handle(l)
	state.MustExist = false
	_, err := state.Await(s.ctx(), patience, func() (bool, error) {
		done, err := attempt(&state.Source)
		if !done && err == nil {
			s.log.ShowProgress("waiting for " + l.name + " to change")
		}
		return done, err
	})
	return err
}

// executePatiently is execute for --wait. It takes the lock only when a look
// without it says yes, so that any number of waiters never hold up a writer.
func (c *commit) executePatiently() (result txn.Result, err error) {
	skipOK := c.request.SkipOK
	c.request.SkipOK = false // until the time is up
	awaitErr := c.await(c.from, c.wait, func(source *txn.Source) (bool, error) {
		result, err = source.Preview(c.ctx(), c.request)
		if _, isUnreadable := errors.AsType[*txn.UnreadableError](err); isUnreadable {
			return false, err
		}
		if !c.isNo(result, err) && !c.dryRun {
			result, err = c.execute()
		}
		return !c.isNo(result, err), nil
	})
	if awaitErr != nil {
		return txn.Result{}, awaitErr
	}
	if skipOK && c.isNo(result, err) {
		c.request.SkipOK = true
		return c.execute()
	}
	return result, err
}

func (c *commit) isNo(result txn.Result, err error) bool {
	if err != nil {
		return statusOf(c.wordFailure(err, "")) == exitNo
	}
	return result.AllSkipped()
}
