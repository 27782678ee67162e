package cmd

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// notAFlag hides a leading minus from the flag parser. No real argument holds a NUL.
const notAFlag = "\x00"

// protectNegativeNumbers lets -1 be an argument without --.
func protectNegativeNumbers(root *cobra.Command, args []string) []string {
	protected := append([]string{}, args...) // never nil, for which cobra reads os.Args
	if !slices.ContainsFunc(args, isNegativeNumber) {
		return protected
	}
	verb, _, _ := root.Find(args)
	if verb.GroupID == "" { // not one of our verbs, which alone take the mark off again
		return protected
	}
	for i := 0; i < len(args) && args[i] != "--"; i++ {
		// To a verb that has the flag -0, that is no number.
		if isNegativeNumber(args[i]) && verb.Flags().ShorthandLookup(args[i][1:2]) == nil {
			protected[i] = notAFlag + args[i]
		} else if takesNextArgument(verb, args[i]) {
			i++
		}
	}
	return protected
}

func isNegativeNumber(arg string) bool {
	return len(arg) > 1 && arg[0] == '-' && (arg[1] >= '0' && arg[1] <= '9' || arg[1] == '.') || arg == "-Infinity"
}

// takesNextArgument reports whether arg is a flag whose value follows it.
func takesNextArgument(verb *cobra.Command, arg string) bool {
	takesValue := func(flag *pflag.Flag) bool { return flag != nil && flag.NoOptDefVal == "" }
	if name, isLong := strings.CutPrefix(arg, "--"); isLong {
		return takesValue(verb.Flag(name))
	}
	letters, isShort := strings.CutPrefix(arg, "-")
	if !isShort {
		return false
	}
	// In a cluster such as -qn, the first flag that takes a value takes the rest as that.
	for i := range len(letters) {
		if takesValue(verb.Flags().ShorthandLookup(letters[i : i+1])) {
			return i == len(letters)-1
		}
	}
	return false
}

// between checks the number of arguments. A negative most is no limit.
func between(least, most int) cobra.PositionalArgs {
	return func(verb *cobra.Command, args []string) error {
		if len(args) < least {
			return fmt.Errorf("%s is missing; the usage is: stateup %s", strings.Fields(verb.Use)[len(args)+1], verb.Use)
		}
		if most >= 0 && len(args) > most {
			return fmt.Errorf("too many arguments (is a quote missing?); the usage is: stateup %s", verb.Use)
		}
		return nil
	}
}

// argOr returns an argument that may be left out.
func argOr(args []string, index int, fallback string) string {
	if index < len(args) {
		return args[index]
	}
	return fallback
}
