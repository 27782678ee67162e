package cmd

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/stateup/stateup/apply"
	"github.com/stateup/stateup/cmd/internal/terminal"
)

// The widths of stat's columns. A path is never clipped, so that it can be pasted.
const (
	sizeWidth     = len("999.9 MB")
	typeWidth     = len("boolean")
	gapWidth      = len("  ")
	leastBarWidth = 4
	mostBarWidth  = 24
	// mostPathWidth is the room that is kept for paths. A longer one wraps.
	mostPathWidth = 36
)

// statTable lays out stat's rows for a terminal of this width, or with 0 for a file.
func statTable(rows []apply.StatRow, width int, painter terminal.Painter) []byte {
	membersWidth, pathWidth := len("Members"), len("Path")
	for _, row := range rows {
		membersWidth = max(membersWidth, len(describeMembers(row)))
		pathWidth = max(pathWidth, utf8.RuneCountInString(row.Path.String()))
	}
	figures := func(size, kind, members string) string {
		return fmt.Sprintf("%*s  %-*s  %-*s  ", sizeWidth, size, typeWidth, kind, membersWidth, members)
	}
	spare := width - len(figures("", "", "")) - min(pathWidth, mostPathWidth)
	if width > 0 && spare < 0 {
		return narrowStatTable(rows, width, painter)
	}
	barWidth := min(spare-gapWidth, mostBarWidth)
	hasBars := barWidth >= leastBarWidth

	heading := figures("Size", "Type", "Members")
	if hasBars {
		heading += strings.Repeat(" ", barWidth+gapWidth)
	}
	text := []byte(painter.Paint(terminal.Faint, heading+"Path") + "\n")
	for _, row := range rows {
		text = append(text, figures(humanSize(row.Size), typeName(row.Kind), describeMembers(row))...)
		if hasBars {
			text = append(text, painter.Paint(terminal.Green, bar(row.Size, rows[0].Size, barWidth))+"  "...)
		}
		text = append(text, row.Path.String()+"\n"...)
		text = appendOddOneOut(text, row, width, painter)
	}
	return text
}

// narrowStatTable gives each row's size and path, and then its type where that fits.
func narrowStatTable(rows []apply.StatRow, width int, painter terminal.Painter) []byte {
	var text []byte
	for _, row := range rows {
		start := fmt.Sprintf("%*s  %s", sizeWidth, humanSize(row.Size), row.Path)
		kind := typeName(row.Kind)
		if members := describeMembers(row); members != "" {
			kind += " of " + members
		}
		gap := "  "
		if utf8.RuneCountInString(start)+len(gap)+len(kind) > width {
			gap = "\n" + underRow
		}
		text = append(text, start+gap+painter.Paint(terminal.Faint, kind)+"\n"...)
		text = appendOddOneOut(text, row, width, painter)
	}
	return text
}

// underRow indents a line that belongs to the row above it, past the size.
const underRow = "          "

// appendOddOneOut sums up a wide container of several types. On a terminal, it
// starts a new line for a phrase that would not fit.
func appendOddOneOut(text []byte, row apply.StatRow, width int, painter terminal.Painter) []byte {
	odd, found := row.OddOneOut()
	if !found {
		return text
	}
	var phrases []string
	for _, tally := range row.Tallies {
		phrases = append(phrases, counted(tally.Count, typeName(tally.Kind))+",")
	}
	phrases = append(phrases, "such as "+odd.String())
	lines := []string{phrases[0]}
	for _, phrase := range phrases[1:] {
		longer := lines[len(lines)-1] + " " + phrase
		if width > 0 && len(underRow)+utf8.RuneCountInString(longer) > width {
			lines = append(lines, phrase)
		} else {
			lines[len(lines)-1] = longer
		}
	}
	for _, line := range lines {
		text = append(text, underRow+painter.Paint(terminal.Yellow, line)+"\n"...)
	}
	return text
}

// describeMembers counts a container's members, by their type if they all have the same.
func describeMembers(row apply.StatRow) string {
	switch {
	case row.Kind != apply.List && row.Kind != apply.Object:
		return ""
	case len(row.Tallies) == 1:
		return counted(row.Count, typeName(row.Tallies[0].Kind))
	}
	return withCommas(row.Count)
}

// typeName is a kind's name without its article.
func typeName(kind apply.Kind) string {
	name := kind.String()
	return name[strings.LastIndexByte(name, ' ')+1:]
}

func counted(count int, noun string) string {
	if count != 1 {
		noun += "s"
	}
	return withCommas(count) + " " + noun
}

func withCommas(count int) string {
	digits := strconv.Itoa(count)
	for at := len(digits) - 3; at > 0; at -= 3 {
		digits = digits[:at] + "," + digits[at:]
	}
	return digits
}

func humanSize(bytes int) string {
	// Each unit ends where its figure would round up to 1000.0.
	switch {
	case bytes < 1_000:
		return fmt.Sprintf("%d B", bytes)
	case bytes < 999_950:
		return fmt.Sprintf("%.1f kB", float64(bytes)/1e3)
	case bytes < 999_950_000:
		return fmt.Sprintf("%.1f MB", float64(bytes)/1e6)
	}
	return fmt.Sprintf("%.1f GB", float64(bytes)/1e9)
}

// bar draws part's share of whole, to an eighth of a column, and fills the width with spaces.
func bar(part, whole, width int) string {
	eighths := int(min(float64(part)/float64(whole), 1)*float64(8*width) + 0.5)
	drawn := strings.Repeat("█", eighths/8)
	if eighths%8 > 0 {
		drawn += string([]rune("▏▎▍▌▋▊▉")[eighths%8-1])
	}
	return fmt.Sprintf("%-*s", width, drawn)
}
