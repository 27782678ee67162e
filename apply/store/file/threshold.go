//go:build !tiny

package file

// mapFrom is the size from which mapping a file beats reading it.
const mapFrom = 128 << 10
