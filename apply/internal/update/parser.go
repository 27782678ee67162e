package update

import (
	"errors"
	"io"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/stateup/stateup/apply/internal/syntax"
)

// parser cuts a source's text into documents, and has them checked and outlined.
type parser struct {
	*builder
	origin syntax.Origin
	text   string // with its comments blanked, once one was met

	mayHaveComments bool
	// keepPattern, if set, takes every document in place of the builder, and names resolves its placeholders.
	keepPattern func(*pattern)
	names       resolver

	decoder *jsontext.Decoder
	base    int    // the decoder's first offset in text
	used    int    // the offset past the last whole document
	inList  string // stands for the text up to used, if that is inside a top-level list
	done    bool

	lines, counted int // there are so many line ends before that offset
}

func (v *Vocabulary) newBuilder(options Options) *builder {
	return &builder{outliner: outliner{vocabulary: v, options: options}}
}

func newParser(b *builder, origin syntax.Origin, text, inList string) *parser {
	p := &parser{builder: b, origin: origin, text: text, inList: inList}
	if len(b.options.Variables) > 0 && b.options.Format != Records {
		p.names = b.options.Variables.resolver()
	}
	return p
}

// restart goes on from the end of the last whole document.
func (p *parser) restart() {
	p.decoder = syntax.NewDecoder(p.inList, p.text[p.used:])
	p.base = p.used - len(p.inList)
}

func (p *parser) offset() int { return p.base + int(p.decoder.InputOffset()) }

// parse goes on until the text ends, or the builder has at least enough documents.
func (p *parser) parse(enough int) *syntax.Problem {
	if p.decoder == nil {
		p.restart()
	}
	for !p.done && len(p.documents) < enough {
		err := p.step()
		if err == nil {
			continue
		}
		if problem, ok := errors.AsType[*syntax.Problem](err); ok {
			return problem
		}
		if !p.mayHaveComments {
			return syntax.Diagnose(p.text, p.base, err, MaxDepth)
		}
		// Only now, so that text without comments pays nothing for them.
		plain, problem := syntax.BlankComments(p.text)
		if problem != nil {
			return problem
		}
		p.text = plain
		p.mayHaveComments = false
		p.restart()
	}
	return nil
}

// step reads one value, or one bracket of a top-level list of documents.
func (p *parser) step() error {
	start := syntax.SkipSpace(p.text, p.offset())
	listsHoldDocuments := p.options.Format == Update || p.options.Format == Records
	opensList := listsHoldDocuments && p.inList == "" && strings.HasPrefix(p.text[start:], "[")
	if opensList || p.inList != "" && p.decoder.PeekKind() == ']' {
		if _, err := p.decoder.ReadToken(); err != nil {
			return err
		}
		p.inList = ""
		if opensList {
			p.inList = "["
		}
		p.used = p.offset()
		return nil
	}
	value, err := p.decoder.ReadValue()
	if errors.Is(err, io.EOF) {
		p.used, p.done = len(p.text), true
		return nil
	} else if err != nil {
		return err
	}
	end := p.offset()
	if problem := p.addValue(end-len(value), end); problem != nil {
		return problem
	}
	if p.inList != "" {
		p.inList = "[{}"
	}
	p.used = end
	return nil
}

// addValue adds the document at those offsets or, for merge patches, each of a list of them.
func (p *parser) addValue(start, end int) *syntax.Problem {
	text := p.text[start:end]
	if p.options.Format != MergePatch || !holdsDocuments(text, MergePatch) {
		return p.addDocument(start, text, p.inList != "")
	}
	for at, element := range elements(text) {
		if problem := p.addDocument(start+at, element, true); problem != nil {
			return problem
		}
	}
	return nil
}

func (p *parser) addDocument(start int, text string, isInList bool) *syntax.Problem {
	p.lines += strings.Count(p.text[p.counted:start], "\n")
	p.counted = start
	d, problem := p.outline(text)
	d.source, d.line = p.origin.Source, p.origin.Lines+p.lines+1
	if problem == nil && isInList && !p.options.Trusted && text[0] == '{' {
		problem = checkNotAnOperation(p.soFar(0))
	}
	if problem == nil {
		problem = p.keep(d)
	}
	if problem != nil {
		problem.Offset += start
	}
	return problem
}

// keep adds an outlined document, with its placeholders filled.
func (p *parser) keep(d Document) *syntax.Problem {
	hasPlaceholders := p.names.isName != nil && strings.Contains(d.text, "{{")
	if !hasPlaceholders {
		if problem := checkShape(p.soFar(0).document); problem != nil {
			return problem
		}
		if p.keepPattern == nil {
			p.documents = append(p.documents, d)
			return nil
		}
	}
	pattern, problem := p.vocabulary.compile(d, p.names)
	switch {
	case problem != nil:
		return problem
	case p.keepPattern != nil:
		p.keepPattern(pattern)
		return nil
	}
	return p.fill(pattern, nil)
}
