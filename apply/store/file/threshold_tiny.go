//go:build tiny

package file

// mapFrom has every state mapped, so that tests on small ones find what outlives a mapping.
const mapFrom = 1
