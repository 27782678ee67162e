package oldtree

import "strings"

// A filter is a quick look at a block's text that rules out most blocks without
// some key or value. It never wrongly says no.
type filter func(text string) bool

func mayHoldKey(key string) filter { return func(text string) bool { return mayHoldString(text, key) } }

func mayHoldValue(value *Node) filter {
	return func(text string) bool {
		switch {
		case value.Is(String):
			return mayHoldString(text, value.Text())
		case value.IsInteger():
			return holdsAnyByte(text, ".eE") || strings.Contains(text, value.Number().String())
		}
		return true
	}
}

func mayHoldString(text, s string) bool {
	if strings.IndexByte(text, '\\') < 0 {
		return strings.Contains(text, s+`"`)
	}
	// Python escapes all but ASCII. Unless text also escapes that, the plain
	// end of s must be there as it is.
	plain := len(s)
	for plain > 0 && ' ' <= s[plain-1] && s[plain-1] <= '~' && strings.IndexByte(`"\/`, s[plain-1]) < 0 {
		plain--
	}
	if strings.Contains(text, s[plain:]+`"`) {
		return true
	}
	for rest, found := text, true; found; {
		if _, rest, found = strings.Cut(rest, `\u00`); rest != "" && rest[0] < '8' {
			return true
		}
	}
	return false
}

// holdsAnyByte is strings.ContainsAny, but many times faster on a long text.
func holdsAnyByte(text, bytes string) bool {
	for i := range len(bytes) {
		if strings.IndexByte(text, bytes[i]) >= 0 {
			return true
		}
	}
	return false
}
