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
	for i := 0; i < len(args) && args[i] != "--"; i++ {
		if isNegativeNumber(args[i]) {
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

func takesNextArgument(verb *cobra.Command, arg string) bool {
	var flag *pflag.Flag
	if name, isLong := strings.CutPrefix(arg, "--"); isLong {
		flag = verb.Flag(name)
	} else if len(arg) == 2 && arg[0] == '-' {
		flag = verb.Flags().ShorthandLookup(arg[1:])
	}
	return flag != nil && flag.NoOptDefVal == ""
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
