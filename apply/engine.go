package apply

import (
	"fmt"

	"github.com/stateup/stateup/apply/internal/number"
	tree "github.com/stateup/stateup/apply/internal/oldtree"
)

// Options adjust one call of State.Apply.
type Options struct {
	// Explain, if not nil, asks for the changes at, above or below that path.
	Explain Path
	// Progress, if set, is told now and then how many documents are done.
	Progress func(done int)
}

// engine applies documents to a state.
type engine struct {
	Document // the one being applied
	state    *State
	path     []step // from the root to the target
	at       int    // the member being applied
	argument tree.Node
	explain  Path
	lines    lineCounter
	ahead    lookahead
	heights  tree.Heights
	report   Report
	fatal    error
}

// Apply applies the documents in order. A failed command is a warning and the
// rest applies. After an error (a *PatchError, or a result past a limit) the
// state is half changed and must be dropped; the report says how many
// documents came before the fault.
func (s *State) Apply(documents []Document, options Options) (Report, error) {
	e := &engine{state: s, explain: options.Explain, path: append(make([]step, 0, 8), step{node: s.root, index: -1})}
	e.explainExpired()
	s.deadlines.unsaved = true
	for i, document := range documents {
		if e.Document, e.at = document, 0; options.Progress != nil && i%4096 == 0 {
			options.Progress(i)
		}
		e.ahead.advance(s.root, documents, i)
		switch {
		case e.source.format == MergePatch:
			e.mergePatch(0)
		case e.source.format == JSONPatch:
			e.jsonPatch()
		case e.check(0, e.explain != nil) == isTrue:
			e.update(0)
		default:
			e.report.Skipped++
			continue
		}
		if e.fatal != nil {
			return e.report, e.fatal
		}
		e.report.Applied++
	}
	return e.report, nil
}

// update applies the update object i to the target. Its conditions have passed.
func (e *engine) update(i int) {
	switch holds := e.members[i].holds; {
	case holds&holdsCommand == 0:
		e.mergeData(i)
	case holds&holdsReordered == 0:
		e.applyMembers(i)
	default:
		for _, current := range [...]phase{first, inOrder, last} {
			for child := range e.children(i) {
				when := inOrder
				if m := &e.members[child]; m.role == roleCommand {
					when = commands[m.command].phase
				}
				if when == current {
					e.applyMember(i, child)
				}
			}
		}
	}
}

func (e *engine) applyMembers(i int) {
	for child := range e.children(i) {
		e.applyMember(i, child)
	}
}

func (e *engine) applyMember(parent, i int) {
	m := &e.members[i]
	switch e.at = i; {
	case e.fatal != nil || e.onlyConditions(i):
	case m.role == roleCommand:
		e.runCommand(parent, i)
	case m.role == roleUnknownCommand:
		e.warn(explainUnknown(e.key(i)))
	default:
		if err := e.enterMember(i); err != nil {
			e.warn(err)
		} else if m.holds&isObject != 0 {
			e.update(i)
		} else {
			e.replace(e.value(i))
		}
		e.leave()
	}
}

// onlyConditions reports whether member i is a condition, or a branch of nothing else.
func (e *engine) onlyConditions(i int) bool {
	m := &e.members[i]
	return m.role.isCondition() || m.role.isPlain() && m.holds&(holdsCommand|holdsWrite) == holdsCommand
}

// mergeData applies an update object that holds no command.
func (e *engine) mergeData(i int) {
	switch target := e.target(); {
	case target.Is(tree.Object) || target.Is(tree.List) && e.hasOnlyIndices(i):
		e.applyMembers(i)
	case e.atRoot():
		e.warn(fmt.Errorf("plain data %w; to replace the whole state, use $value.set", needs("an object to merge into", target)))
	default:
		e.rebuild(i, func() { e.applyMembers(i) })
	}
}

func (e *engine) hasOnlyIndices(i int) bool {
	for child := range e.children(i) {
		if !number.IsInteger(e.key(child)) {
			return false
		}
	}
	return e.members[i].size > 1
}

// rebuild replaces the target by an empty object that fill then fills. That is one change.
func (e *engine) rebuild(i int, fill func()) {
	before, explain := e.observe(), e.explain
	e.explain = nil
	e.put("{}")
	fill()
	e.explain, e.at = explain, i
	e.record(before)
}

// replace is put, as a change of its own.
func (e *engine) replace(raw string) {
	before := e.observe()
	e.put(raw)
	e.record(before)
}

// deleteTarget is removeTarget, as a change of its own.
func (e *engine) deleteTarget() {
	before := e.observe()
	e.removeTarget()
	e.record(before)
}

func (e *engine) spend(size int) {
	if err := e.state.spend(size); err != nil {
		e.fatal = err
	}
}
