package engine

import (
	"bytes"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/breakwater-graphql/breakwater/internal/value"
)

// fragment is a deferred fragment on one object of the response.
type fragment struct {
	usage *deferUsage
	path  ast.Path
	// parent is the fragment that it is written in, if any. outer is the one that
	// began last before it, on the way from the root.
	parent, outer *fragment

	progress // which only the publisher touches
}

// task is a deferred group of fields on one object.
type task struct {
	selection       *selection
	object, carried value.Value
	path            ast.Path
	source          source
	scope           *fragment
	// fragments are those that it is a part of.
	fragments []*fragment

	// data is nil if a null reached the object.
	data   []byte
	errors gqlerror.List
	stale  []staleField
	found  discoveries
	// Only the publisher touches these.
	done, sent bool
}

// discoveries are what a writer has met and left for later.
type discoveries struct {
	fragments []*fragment
	tasks     []*task
}

func (f *fragment) find(usage *deferUsage) *fragment {
	for f != nil && f.usage != usage {
		f = f.outer
	}
	return f
}

// enter notes what an object defers, and returns the scope to go back to.
func (w *writer) enter(s *selection, object value.Value, fetched *fetchedObjects) *fragment {
	outer, path := w.scope, w.appendPath(make(ast.Path, 0, len(w.prefix)+len(w.path)))
	w.room -= (bytesPerError + w.pathSize()) * (len(s.announces) + len(s.deferred))
	for _, usage := range s.announces {
		w.scope = &fragment{usage: usage, path: path, parent: w.scope.find(usage.parent), outer: w.scope}
		w.found.fragments = append(w.found.fragments, w.scope)
	}
	for _, group := range s.deferred {
		t := &task{selection: group.selection, object: object, path: path, source: w.source, scope: w.scope}
		if fetched != nil && fetched.carried != nil {
			t.carried = fetched.carried[fetched.written]
		}
		for _, usage := range group.usages {
			t.fragments = append(t.fragments, w.scope.find(usage))
		}
		w.found.tasks = append(w.found.tasks, t)
	}
	return outer
}

func (w *writer) leave(outer *fragment) { w.scope = outer }

// runTasks fetches tasks that have one selection together, so that they share
// batches, and then writes each.
func (p *publisher) runTasks(tasks []*task) {
	x := p.x
	defer x.abandonOnPanic(x.ctx)
	s := tasks[0].selection
	parents := objects{make([]value.Value, len(tasks)), make([]value.Value, len(tasks))}
	for i, t := range tasks {
		parents.values[i], parents.carried[i] = t.object, t.carried
	}
	fetched := &fetchedObjects{fields: make([]fetchedField, len(s.fetching))}
	x.fetch(x.ctx, x.gather(nil, s.fetching, parents, fetched.fields))

	p.writing.Lock()
	defer p.writing.Unlock()
	var out []byte
	for _, t := range tasks {
		if x.abandoned.Load() != nil {
			break
		}
		w := &writer{x: x, out: out[:0], room: p.room, source: t.source, prefix: t.path, scope: t.scope}
		if w.object(s, t.object, fetched) && !w.isFull() {
			t.data, t.stale, t.found = bytes.Clone(w.out), w.stale, w.found
		}
		t.errors, out, p.room = w.errors(x.ctx), w.out, w.room-len(w.out)
	}
}
