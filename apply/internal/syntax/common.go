package syntax

import "strings"

// stride is how much is compared at once, which is much faster than byte by byte.
const stride = 128

// CommonPrefix returns how many bytes at the start of a and b are the same.
func CommonPrefix(a, b string) int {
	length, shorter := 0, min(len(a), len(b))
	for length+stride <= shorter && a[length:length+stride] == b[length:length+stride] {
		length += stride
	}
	for length < shorter && a[length] == b[length] {
		length++
	}
	return length
}

// CommonSuffix returns how many bytes at the end of a and b are the same.
func CommonSuffix(a, b string) int {
	whole := len(a)
	for len(a) >= stride && strings.HasSuffix(b, a[len(a)-stride:]) {
		a, b = a[:len(a)-stride], b[:len(b)-stride]
	}
	for a != "" && strings.HasSuffix(b, a[len(a)-1:]) {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	return whole - len(a)
}
