package apply

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/stateup/stateup/apply/internal/syntax"
)

// maxSeconds is the length from which a duration is taken for a Unix time, given by mistake.
const maxSeconds = 1e9

// ParseDuration reads numbers with the units ms, s, m, h, d and w, as in "1h30m".
func ParseDuration(text string) (time.Duration, error) {
	seconds, ok := parseSeconds(text)
	if !ok || math.Abs(seconds) >= maxSeconds {
		return 0, fmt.Errorf("%q is not a duration such as 500ms, 90s, 1h30m or 3d", syntax.Clip(text))
	}
	return toDuration(seconds), nil
}

func toDuration(seconds float64) time.Duration {
	return time.Duration(math.Round(seconds*1e6)) * time.Microsecond
}

var units = [...]struct {
	name    string
	seconds float64
}{{"ms", 0.001}, {"s", 1}, {"m", 60}, {"h", 3600}, {"d", 86400}, {"w", 7 * 86400}}

func parseSeconds(text string) (seconds float64, ok bool) {
	text, negative := strings.CutPrefix(text, "-")
	for more := true; more; more = text != "" {
		rest := strings.TrimLeft(text, "0123456789.")
		amount, err := strconv.ParseFloat(text[:len(text)-len(rest)], 64)
		unit := 0
		for unit < len(units) && !strings.HasPrefix(rest, units[unit].name) {
			unit++
		}
		if err != nil || unit == len(units) {
			return 0, false
		}
		// The conversion keeps the sum from being fused, so every machine gives the same.
		seconds, text = seconds+float64(amount*units[unit].seconds), rest[len(units[unit].name):]
	}
	if negative {
		return -seconds, true
	}
	return seconds, true
}

// ParseTime reads an RFC 3339 time.
func ParseTime(text string) (time.Time, error) {
	at, err := time.Parse(time.RFC3339, text)
	if err != nil { // The RFC also allows lower case, and a space before the hour, as Python's str writes.
		at, err = time.Parse(time.RFC3339, strings.Replace(strings.ToUpper(text), " ", "T", 1))
	}
	if err != nil {
		return at, fmt.Errorf("%q is not an RFC 3339 time such as 2027-01-02T12:00:00Z", syntax.Clip(text))
	}
	return at, nil
}

func quoteTime(at time.Time) string { return at.UTC().Format(`"2006-01-02T15:04:05.000Z"`) }
