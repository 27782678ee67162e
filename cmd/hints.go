package cmd

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// withHint adds what was probably meant to the error of a command line, where
// that takes the whole line to see. verb is the one that args were given to.
func (s *session) withHint(verb *cobra.Command, args []string, err error) error {
	if err == nil {
		return nil
	}
	if !verb.HasParent() {
		return withOurVerb(args, err)
	}
	if !s.started && tookTextForFlags(verb, args, err) {
		return fmt.Errorf("%w; if the text starts with -, put -- first, as in: -s -- -text", err)
	}
	isMisplaced := !s.started || statusOf(err) == exitUsage || errors.Is(err, fs.ErrNotExist)
	if path, found := strayExplainPath(args); found && isMisplaced {
		return fmt.Errorf("%w; to explain only %s, write --explain=%[2]s", err, path)
	}
	return err
}

// withOurVerb rewords the error for a verb that belongs to another tool.
func withOurVerb(args []string, err error) error {
	first := slices.IndexFunc(args, func(arg string) bool { return !strings.HasPrefix(arg, "-") })
	if first < 0 {
		return err
	}
	word := args[first]
	if ours := ourVerb(strings.ToLower(word)); ours != "" {
		return fmt.Errorf("unknown verb %q; here that is %s", word, ours)
	}
	if looksLikeFilter(word) {
		return fmt.Errorf("unknown verb %q; %s", word, filterAdvice)
	}
	return err
}

// ourVerb returns our name for a verb of Redis, git config, npm pkg and their like.
func ourVerb(theirs string) string {
	return map[string]string{
		"set": "value.set", "put": "value.set", "hset": "value.set", "write": "value.set",
		"setnx": "value.default", "hsetnx": "value.default",
		"del": "value.delete (or rm, for a whole state)", "delete": "value.delete (or rm, for a whole state)",
		"unset": "value.delete", "hdel": "value.delete",
		"incr": "int.add", "incrby": "int.add", "hincrby": "int.add", "inc": "int.add", "increment": "int.add",
		"decr": "int.sub", "decrby": "int.sub", "incrbyfloat": "float.add", "zincrby": "float.add",
		"rpush": "list.append", "push": "list.append", "append": "list.append or str.append",
		"lpush": "list.insert STATE PATH '[0, VALUE]'",
		"lpop":  "list.pop STATE PATH 0", "rpop": "list.pop", "pop": "list.pop",
		"blpop": "list.pop STATE PATH 0 --wait DURATION", "brpop": "list.pop --wait DURATION",
		"ltrim": "list.trim", "lrem": "list.remove",
		"sadd": "set.add", "srem": "set.discard", "sismember": "if.has", "exists": "if.exists STATE PATH true",
		"expire": "ttl.set", "persist": "ttl.set STATE PATH null",
		"hget": "get", "hgetall": "get", "smembers": "get", "lrange": "get", "cat": "get", "read": "get",
		"llen": "len", "hlen": "len", "scard": "len", "length": "len",
		"update": "apply", "merge": "apply", "patch": "apply --type json-patch",
	}[theirs]
}

const filterAdvice = "to run a jq filter under the lock, write: stateup pipe STATE -- jq FILTER; " +
	"for one change, a command is faster, as in: stateup int.add STATE PATH 1"

// looksLikeFilter reports whether an argument that names no file was meant for jq.
func looksLikeFilter(arg string) bool {
	if strings.ContainsAny(arg, `/\`) && !strings.ContainsAny(arg, ` "`) || strings.HasPrefix(arg, "./") {
		return false // a path, such as .cache/day=2/state.json
	}
	if strings.HasPrefix(arg, ".") {
		return strings.ContainsAny(arg, "=|") || strings.Contains(arg, " + ")
	}
	return strings.Contains(arg, "(.") && strings.HasSuffix(arg, ")")
}

// tookTextForFlags reports whether the ARG that goes with -s may have been read as flags.
func tookTextForFlags(verb *cobra.Command, args []string, err error) bool {
	isTextFlag := func(arg string) bool { return arg == "-s" || arg == "--string" }
	if verb.Flags().Lookup("string") == nil || !slices.ContainsFunc(args, isTextFlag) || slices.Contains(args, "--") {
		return false
	}
	_, isUnknown := errors.AsType[*pflag.NotExistError](err)
	_, isMalformed := errors.AsType[*pflag.InvalidSyntaxError](err)
	hasOtherFlags := slices.ContainsFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "-") && !isTextFlag(arg) })
	lacksArgument := verb.Flags().NArg() == 2
	return isUnknown || isMalformed || hasOtherFlags && lacksArgument
}

// strayExplainPath returns the word after a bare --explain, unless it looks like
// a flag, a state, an update or a value.
func strayExplainPath(args []string) (path string, found bool) {
	at := slices.Index(args, "--explain")
	if at < 0 || at == len(args)-1 {
		return "", false
	}
	path = args[at+1]
	if path == "" || strings.ContainsAny(path[:1], `-@{["0123456789`) || strings.HasSuffix(path, "json") {
		return "", false
	}
	info, err := os.Stat(path)
	return path, err != nil || info.IsDir()
}
