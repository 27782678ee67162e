package valkey

import (
	"context"
	"crypto/sha1"
	_ "embed"
	"encoding/hex"
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/valkey-io/valkey-go"
)

// The parts of the one script that does all writing. As it is one, taking the
// lease loads it, and a large commit is never sent only to learn that it is missing.
var (
	//go:embed script_queue.lua
	queueSource string
	//go:embed script_tokens.lua
	tokensSource string
	//go:embed script_parts.lua
	partsSource string
	//go:embed script_operations.lua
	operationsSource string
)

// script runs the operations of script_operations.lua.
type script struct {
	source, digest string
	// needsSource is set once the server has turned down EVALSHA, which not every user may run.
	needsSource atomic.Bool
}

func newScript() *script {
	source := queueSource + tokensSource + partsSource + operationsSource
	return &script{source: source, digest: digest([]byte(source))}
}

// digest is SHA-1 in hexadecimal, the one hash that the server has.
func digest(data []byte) string {
	sum := sha1.Sum(data)
	return hex.EncodeToString(sum[:])
}

// answer is what an operation returned.
type answer struct {
	status string
	values []string
}

// request runs an operation, the first of the arguments, on key, and stores what it returns in result.
func (s *script) request(result *answer, key string, arguments ...string) request {
	return func(client valkey.Client) error {
		reply, err := s.evaluate(client, key, arguments).AsStrSlice()
		switch {
		case err != nil:
			return err
		case len(reply) == 0:
			return fmt.Errorf("the reply to the operation %s is empty", arguments[0])
		case reply[0] == "refused" && len(reply) == 2:
			return refusedError{errors.New(reply[1])}
		}
		*result = answer{status: reply[0], values: reply[1:]}
		return nil
	}
}

func (s *script) evaluate(client valkey.Client, key string, arguments []string) valkey.ValkeyResult {
	if !s.needsSource.Load() {
		result := do(client, client.B().Evalsha().Sha1(s.digest).Numkeys(1).Key(key).Arg(arguments...).Build())
		if replyStarts(result.Error(), "NOPERM ", "unknown command") {
			s.needsSource.Store(true)
		} else if !replyStarts(result.Error(), "NOSCRIPT ") {
			return result
		}
	}
	return do(client, client.B().Eval().Script(s.source).Numkeys(1).Key(key).Arg(arguments...).Build())
}

// do sends one command of a [request].
func do(client valkey.Client, command valkey.Completed) valkey.ValkeyResult {
	return client.Do(context.Background(), command)
}
