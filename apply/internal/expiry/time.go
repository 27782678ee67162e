package expiry

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/stateup/stateup/apply/internal/syntax"
)

// MaxSeconds is the length from which a duration is taken for a Unix time, given by mistake.
const MaxSeconds = 1e9

// ParseDuration reads numbers with the units ms, s, m, h, d and w, as in "1h30m".
func ParseDuration(text string) (time.Duration, error) {
	seconds, ok := ParseSeconds(text)
	if !ok || math.Abs(seconds) >= MaxSeconds {
		return 0, fmt.Errorf("%q is not a duration such as 500ms, 90s, 1h30m or 3d", syntax.Clip(text))
	}
	return Duration(seconds), nil
}

// Duration converts fewer than MaxSeconds, to the microsecond.
func Duration(seconds float64) time.Duration {
	return time.Duration(math.Round(seconds*1e6)) * time.Microsecond
}

var units = [...]struct {
	name    string
	seconds float64
}{{"ms", 0.001}, {"s", 1}, {"m", 60}, {"h", 3600}, {"d", 86400}, {"w", 7 * 86400}}

// ParseSeconds is ParseDuration without a limit.
func ParseSeconds(text string) (seconds float64, ok bool) {
	text, negative := strings.CutPrefix(text, "-")
	for more := true; more; more = text != "" {
		rest := strings.TrimLeftFunc(text, func(r rune) bool { return r == '.' || '0' <= r && r <= '9' })
		amount, err := strconv.ParseFloat(text[:len(text)-len(rest)], 64)
		unit := 0
		for unit < len(units) && !strings.HasPrefix(rest, units[unit].name) {
			unit++
		}
		if err != nil || unit == len(units) {
			return 0, false
		}
		// The conversion keeps the sum from being fused, so every machine gives the same.
		seconds += float64(amount * units[unit].seconds)
		text = rest[len(units[unit].name):]
	}
	if negative {
		return -seconds, true
	}
	return seconds, true
}

// ParseTime reads an RFC 3339 time. A leap second is the moment after it, as in Unix time.
func ParseTime(text string) (time.Time, error) {
	at, err := parseAsGoDoes(text)
	if err != nil || !followsRFC3339(text) {
		return time.Time{}, notATime(text)
	}
	return at, nil
}

func notATime(text string) error {
	return fmt.Errorf("%q is not an RFC 3339 time such as 2027-01-02T12:00:00Z", syntax.Clip(text))
}

// parseAsGoDoes takes all of RFC 3339, and the little more that package time does.
// Deadlines that are already stored are read this way.
func parseAsGoDoes(text string) (time.Time, error) {
	if at, err := time.Parse(time.RFC3339, text); err == nil {
		return at, nil
	}
	// The RFC also allows lower case, and a space before the hour, as Python's str writes.
	usual := strings.Replace(strings.ToUpper(text), " ", "T", 1)
	const secondsAt = len("2006-01-02T15:04:")
	isLeap := len(usual) > secondsAt && strings.HasPrefix(usual[secondsAt:], "60")
	if isLeap {
		usual = usual[:secondsAt] + "59" + usual[secondsAt+2:]
	}
	at, err := time.Parse(time.RFC3339, usual)
	switch hour, minute, _ := at.UTC().Clock(); {
	case err != nil || isLeap && (hour != 23 || minute != 59):
		return time.Time{}, notATime(text)
	case isLeap:
		return at.Truncate(time.Second).Add(time.Second), nil
	}
	return at, nil
}

// followsRFC3339 checks what package time does not, in a text that it accepts:
// an hour of two digits, a point before any fraction, and an offset below 24:00.
func followsRFC3339(text string) bool {
	if text[len("2006-01-02T15")] != ':' || strings.Contains(text, ",") {
		return false
	}
	offset := text[len(text)-len("07:00"):]
	return strings.EqualFold(offset[4:], "Z") || offset[:2] < "24" && offset[3:] < "60"
}

const storedLayout = "2006-01-02T15:04:05.000Z"

// Format writes a time in storedLayout: in UTC, and to the millisecond.
func Format(at time.Time) string {
	// Go has a fast way for RFC 3339 itself, but none that keeps trailing zeros.
	text := at.UTC().AppendFormat(make([]byte, 0, 32), time.RFC3339)
	ms := at.Nanosecond() / 1e6
	return string(append(text[:len(text)-len("Z")], '.', '0'+byte(ms/100), '0'+byte(ms/10%10), '0'+byte(ms%10), 'Z'))
}

// Quote is Format as a JSON string.
func Quote(at time.Time) string { return `"` + Format(at) + `"` }

// isStoredForm reports whether text is certainly a valid time as Format writes
// it. Such texts order as their times do.
func isStoredForm(text string) bool {
	if len(text) != len(storedLayout) {
		return false
	}
	const lowest, highest = "0000-00-00T00:00:00.000Z", "9999-19-39T29:59:59.999Z"
	for i := range len(storedLayout) {
		if text[i] < lowest[i] || text[i] > highest[i] {
			return false
		}
	}
	twoDigits := func(at int) byte { return (text[at]-'0')*10 + text[at+1] - '0' }
	month, day, hour := twoDigits(5), twoDigits(8), twoDigits(11)
	daysIn := [20]byte{1: 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31}
	return day >= 1 && day <= daysIn[month] && hour < 24
}
