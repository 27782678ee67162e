package update

import (
	"iter"
	"strings"

	"github.com/stateup/stateup/apply/internal/syntax"
	"github.com/stateup/stateup/apply/internal/tree"
)

// Options say how to read documents.
type Options struct {
	Format Format
	// Variables, if there are any, fill the placeholders.
	Variables Variables
	// Trusted skips the checks for likely mistakes, for text that a program built or recorded.
	Trusted bool
	// CheckLiterals keeps one of them even so: see Document.HasMisplacedCommand.
	CheckLiterals bool
}

// outliner lays checked text out as members.
type outliner struct {
	vocabulary *Vocabulary
	options    Options

	document Document // the one being outlined; its members are set at the end
	slab     []member // whose end holds those members
	first    int      // where they start
}

// outline makes a document of the checked text of one value. A problem's offset is in text.
func (o *outliner) outline(text string) (Document, *syntax.Problem) {
	o.document = Document{text: text, format: o.options.Format}
	o.reserve(min(len(text)/8, 256) + 1)
	o.first = len(o.slab)
	o.slab = append(o.slab, member{})
	var problem *syntax.Problem
	if o.options.Format == JSONPatch && text[0] == '[' {
		problem = o.operations()
	} else {
		_, problem = o.value(0, 0, 1, o.options.Format != Records)
	}
	return *o.soFar(0).document, problem
}

// reserve starts a new slab if the last is full, so that none is copied as it grows.
func (o *outliner) reserve(members int) {
	const maxSlab = 1 << 16
	if members > cap(o.slab)-len(o.slab) {
		o.slab = make([]member, 0, max(members, min(4*cap(o.slab), maxSlab)))
	}
}

func (o *outliner) fields(i int) *member { return &o.slab[o.first+i] }

// soFar returns member i of the document as far as it has been outlined.
func (o *outliner) soFar(i int) Member {
	o.document.members = o.slab[o.first:]
	return Member{&o.document, i}
}

// checkShape checks that a document is of its format, once it has no placeholders.
func checkShape(d *Document) *syntax.Problem {
	if d.format == JSONPatch {
		return checkOperations(d)
	}
	if d.format != Update || d.text[0] == '{' {
		return nil
	}
	value := Root(d).Value()
	cause := "an update needs to be an object, found " + value.Kind().String()
	if value.Is(tree.String) && strings.HasPrefix(value.Text(), "{") {
		cause += "; the JSON was quoted twice"
	}
	return &syntax.Problem{Cause: cause}
}

// value outlines member i's value, which starts at at and lies depth levels in.
// With descend, the members of an object are outlined too.
func (o *outliner) value(i, at, depth int, descend bool) (end int, problem *syntax.Problem) {
	text := o.document.text
	var flags Flags
	if descend && text[at] == '{' {
		end, flags, problem = o.object(at, depth)
	} else {
		end = syntax.ValueEnd(text, at)
		if syntax.DeeperThan(text[at:end], MaxDepth-depth+1) {
			problem = syntax.TooDeep(at, MaxDepth)
		}
	}
	m := o.fields(i)
	m.end = uint32(end)
	m.size = uint32(len(o.slab) - o.first - i)
	m.flags = flags
	if problem == nil && flags&HoldsCommand == 0 && m.size > 1 && o.options.Format == Update && !o.options.Trusted {
		problem = o.vocabulary.checkQuoting(o.soFar(i))
	}
	return end, problem
}

func (o *outliner) object(at, depth int) (end int, flags Flags, problem *syntax.Problem) {
	if depth > MaxDepth {
		return at, 0, syntax.TooDeep(at, MaxDepth)
	}
	text := o.document.text
	flags = IsOutlined
	for at = syntax.SkipSpace(text, at+1); text[at] != '}'; at = syntax.SkipSeparator(text, end) {
		var added Flags
		if end, added, problem = o.member(at, depth+1); problem != nil {
			return end, flags, problem
		}
		flags |= added
	}
	return at + 1, flags, nil
}

// member outlines a key and its value, and returns what they add to their object's flags.
func (o *outliner) member(at, depth int) (end int, added Flags, problem *syntax.Problem) {
	text := o.document.text
	keyEnd, hasEscapes := syntax.KeyEnd(text, at)
	i := len(o.slab) - o.first
	o.slab = append(o.slab, member{})

	meaning := meaning{descend: o.options.Format != JSONPatch}
	if o.options.Format == Update && hasEscapes {
		meaning = o.vocabulary.classify(syntax.Unquote(text[at:keyEnd]))
	} else if o.options.Format == Update && text[at+1] == '$' {
		meaning = o.vocabulary.classify(text[at+1 : keyEnd-1])
	}
	valueStart := syntax.SkipSeparator(text, keyEnd)
	if end, problem = o.value(i, valueStart, depth, meaning.descend); problem != nil {
		return end, 0, problem
	}
	m := o.fields(i)
	m.start, m.keyLength = uint32(at), keyLength(keyEnd-at, hasEscapes)
	m.role, m.word = meaning.role, meaning.word
	if meaning.plainIfItHoldsCommand && m.flags&HoldsCommand != 0 {
		m.role = Plain
	}
	if first := text[valueStart]; m.flags&IsOutlined == 0 && (first == '[' || first == '{') {
		o.checkLiteral(m, text[valueStart:end])
	} else if first == '"' && depth == 2 && m.role == Command && o.vocabulary.words[m.word].IsLabel && o.document.label == 0 {
		o.document.label = uint32(i)
		return end, 0, nil
	}
	return end, o.flagsForParent(m), nil
}

func keyLength(quotedLength int, hasEscapes bool) uint8 {
	if hasEscapes {
		return awkwardKey
	}
	return uint8(min(quotedLength, awkwardKey))
}

// checkLiteral marks a list or object that would be stored with a command in it.
func (o *outliner) checkLiteral(m *member, literal string) {
	if o.options.Format != Update || o.options.Trusted && !o.options.CheckLiterals {
		return
	}
	isStored := m.role.IsPlain() || m.role == Command && o.vocabulary.words[m.word].Stores
	if isStored && o.vocabulary.CommandIn(literal) != "" {
		m.flags |= MisplacedCommand
		o.document.hasMisplacedCommand = true
	}
}

func (o *outliner) flagsForParent(m *member) Flags {
	switch {
	case m.role.IsCondition():
		return HoldsCommand | HoldsCondition
	case m.role == Command && o.vocabulary.words[m.word].IsReordered:
		return HoldsCommand | HoldsWrite | HoldsReordered
	case !m.role.IsPlain():
		return HoldsCommand | HoldsWrite
	case m.flags&HoldsCommand == 0:
		return HoldsWrite
	}
	return m.flags & (HoldsCommand | HoldsCondition | HoldsWrite)
}

// Data returns a value from a member's argument as plain data: no key in it is
// a command or an escape. It counts as standing on that member's line.
func Data(value tree.Value, in Member) Member {
	o := outliner{options: Options{Format: MergePatch}}
	document, _ := o.outline(value.JSON()) // it is no deeper than the document that it is from
	document.source, document.line = in.document.source, in.document.line
	document.isForRecord = true
	return Root(&document)
}

// elements yields the offset and text of each element of a checked list.
func elements(list string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		for at := syntax.SkipSpace(list, 1); list[at] != ']'; {
			end := syntax.ValueEnd(list, at)
			if !yield(at, list[at:end]) {
				return
			}
			at = syntax.SkipSeparator(list, end)
		}
	}
}

// holdsDocuments reports whether a top-level value is a list of documents, and not one itself.
func holdsDocuments(text string, format Format) bool {
	if text[0] != '[' || format == JSONPatch {
		return false
	}
	for _, element := range elements(text) {
		if format == MergePatch && element[0] != '{' {
			return false
		}
	}
	return true
}
