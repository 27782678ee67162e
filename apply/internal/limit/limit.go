// Package limit holds the size limit that the language and the stores share,
// so that one errors.Is recognises it wherever it was met.
package limit

import "errors"

// ErrTooLarge is wrapped by the error for anything past [MaxSize].
var ErrTooLarge = errors.New("larger than the size limit of " + maxSizeText)
