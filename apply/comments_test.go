package apply_test

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/tidwall/jsonc"
	"pgregory.net/rapid"

	"github.com/stateup/stateup/apply"
)

// commenter writes a value with numbered comments all through it.
type commenter struct {
	t       *rapid.T
	newline string
	text    strings.Builder
	count   int
	members []commentedMember
}

// commentedMember has the comments from first up to end: those inside it, and on its lines.
type commentedMember struct {
	pointer    string
	first, end int
}

var commentMark = regexp.MustCompile(`<\d+>`)

func (c *commenter) comment(toLineEnd bool) {
	if !chance(c.t, 3) {
		return
	}
	body := fmt.Sprintf("<%d>%s", c.count, pick(c.t, "", ` "`, ", }", " NaN ]", " é: //", ` \`))
	c.count++
	if toLineEnd && chance(c.t, 2) {
		c.text.WriteString(" //" + body)
	} else {
		c.text.WriteString(" /*" + body + " */")
	}
}

// lineBreak ends a line, and may add lines that have only comments.
func (c *commenter) lineBreak() {
	c.text.WriteString(c.newline + "  ")
	for chance(c.t, 4) {
		c.comment(true)
		c.text.WriteString(c.newline + "  ")
	}
}

// value writes a container that has a line for each member, or none at all.
func (c *commenter) value(raw json.RawMessage, pointer string) {
	if raw[0] != '{' && raw[0] != '[' || strings.HasPrefix(string(raw), `[1,"x",[2],1,`) { // not all through a very long list
		c.text.Write(raw)
		return
	}
	onLines := !chance(c.t, 3)
	c.text.WriteByte(raw[0])
	c.comment(onLines)
	keys, values := splitMembers(raw)
	for i, value := range values {
		if onLines {
			c.lineBreak()
		}
		member := commentedMember{pointer: pointer + "/" + strconv.Itoa(i), first: c.count}
		if i > 0 || onLines {
			c.comment(false)
		}
		if raw[0] == '{' {
			member.pointer = pointer + "/" + strings.Trim(keys[i], `"`)
			c.text.WriteString(keys[i] + ":")
			c.comment(false)
		}
		c.value(value, member.pointer)
		c.comment(false)
		if i < len(values)-1 || chance(c.t, 3) {
			c.text.WriteString(",")
		}
		if onLines {
			c.comment(true)
		}
		member.end = c.count
		c.members = append(c.members, member)
	}
	if onLines {
		c.lineBreak()
	}
	c.text.WriteByte(raw[len(raw)-1])
}

// splitMembers returns a compact container's keys, as they are spelled, and its values.
func splitMembers(raw json.RawMessage) (keys []string, values []json.RawMessage) {
	for rest := string(raw[1:]); len(rest) > 1; {
		next := func() (item json.RawMessage) {
			if err := json.NewDecoder(strings.NewReader(rest)).Decode(&item); err != nil {
				panic(err)
			}
			rest = rest[len(item)+1:]
			return item
		}
		if raw[0] == '{' {
			keys = append(keys, string(next()))
		}
		values = append(values, next())
	}
	return keys, values
}

func withComments(t *rapid.T, plain string) *commenter {
	c := &commenter{t: t, newline: pick(t, "\n", "\r\n")}
	c.lineBreak()
	c.value(json.RawMessage(plain), "")
	c.comment(true)
	return c
}

func commentsIn(text string) []string {
	return slices.Sorted(slices.Values(commentMark.FindAllString(text, -1)))
}

func withoutComments(text string) string { return laidOut(string(jsonc.ToJSON([]byte(text))), "", "") }

func TestCommentsChangeNoValue(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		plain, updates := genState(t), genUpdates(t)
		state := withComments(t, plain).text.String()
		want, wantReport := mustApply(t, plain, strings.Join(updates, "\n"))
		for i := range updates {
			updates[i] = strings.ReplaceAll(withComments(t, updates[i]).text.String(), "<", "<update ")
		}
		got, report := mustApply(t, state, strings.Join(updates, "\n"))
		if withoutComments(got) != want || len(report.Warnings) != len(wantReport.Warnings) {
			t.Fatalf("from\n%s\ngot\n%s\nwant\n%s", state, got, want)
		}
		if printed := open(got).Get(apply.Path{}).String(); printed != open(want).Get(apply.Path{}).String() {
			t.Fatalf("it is printed as %s", printed)
		}
		if kept := commentsIn(got); len(slices.Compact(kept)) != len(kept) || strings.Contains(got, "<update") {
			t.Fatalf("a comment was repeated, or brought in:\n%s", got)
		}
	})
}

func TestNoCommentIsLostWhileNoMemberIs(t *testing.T) {
	keeping := []string{
		`{"$int.add":1}`, `{"$str.append":"x"}`, `{"$list.append":{"n":[1]}}`, `{"$list.insert":[0,7]}`, `{"$list.insert":[1,7]}`,
		`{"$set.union":[1,5]}`, `{"$list.sort":null}`, `{"$list.sort":{"reverse":true}}`, `{"$dict.rename":["a","z"]}`,
		`{"new":{"$int.add":1}}`, `{"$ttl.set":60}`,
	}
	rapid.Check(t, func(t *rapid.T) {
		state := withComments(t, genPlainKeyedState(t)).text.String()
		var updates strings.Builder
		for range 12 {
			update := pick(t, keeping...)
			for range evenly(t, 4) {
				update = fmt.Sprintf(pick(t, `{"$dict.each":%s}`, `{"$dict.each":%s}`, `{"$list.each":%s}`), update)
			}
			updates.WriteString(update)
		}
		if got, _ := mustApply(t, state, updates.String()); !slices.Equal(commentsIn(got), commentsIn(state)) {
			t.Fatalf("from\n%s\nby %s\ngot\n%s", state, &updates, got)
		}
	})
}

// genPlainKeyedState has no repeated keys, and none that a pointer must escape.
func genPlainKeyedState(t *rapid.T) string {
	keys := 0
	key := func(*rapid.T) string {
		keys++
		return []string{`"a"`, fmt.Sprintf(`"k%d"`, keys)}[min(keys-1, 1)]
	}
	return `{"list":[3,1,2],"rest":` + genObject(t, 3, key) + "}"
}

func TestRemovingAMemberTakesOnlyItsOwnComments(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		c := withComments(t, genPlainKeyedState(t))
		state, member := c.text.String(), c.members[evenly(t, len(c.members))]
		want := slices.DeleteFunc(commentsIn(state), func(mark string) bool {
			number, _ := strconv.Atoi(strings.Trim(mark, "<>"))
			return member.first <= number && number < member.end
		})
		if got := mustPatch(t, state, `[{"op":"remove","path":"`+member.pointer+`"}]`); !slices.Equal(commentsIn(got), want) {
			t.Fatalf("from\n%s\nwithout %s\ngot\n%s", state, member.pointer, got)
		}
	})
}
