package testkit

import (
	"flag"
	"testing"
)

// Seeded runs a package's property tests from a fixed seed. The flags
// -rapid.seed and -rapid.checks still override it.
func Seeded(m *testing.M, checks string) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": checks, "rapid.nofailfile": "true"} {
		Must(0, flag.Set(name, value))
	}
	m.Run()
}
