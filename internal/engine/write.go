package engine

import (
	"sync"
	"time"

	"github.com/vektah/gqlparser/v2/ast"

	"github.com/breakwater-graphql/breakwater/errmap"
	"github.com/breakwater-graphql/breakwater/internal/value"
)

// writer walks the fetched values in depth, and writes the response's data.
//
// Its methods return false when they wrote no value and the null must move up.
// Even then they visit all that remains, which keeps the count of objects in
// step with the fetch, and gives every failed position its own error.
type writer struct {
	x   *execution
	out []byte
	// room is how long out may get.
	room int
	// path leads to the value being written, and source is the call it came from.
	path     []step
	source   source
	failures failures

	// prefix leads to the object whose deferred fields are being written.
	prefix ast.Path
	// scope is the innermost deferred fragment that has begun on the way here.
	scope *fragment
	found discoveries
	stale []staleField
}

// step is an item of a list if index is not -1, and else the field itself.
type step struct {
	field *field
	index int
}

// staleField is an entry of the response's extensions.stale.
type staleField struct {
	Path ast.Path `json:"path"`
	// Age is in seconds.
	Age float64 `json:"age"`
}

func (w *writer) appendPath(dst ast.Path) ast.Path {
	dst = append(dst, w.prefix...)
	for _, s := range w.path {
		if s.index < 0 {
			dst = append(dst, s.field.pathName)
		} else {
			dst = append(dst, ast.PathIndex(s.index))
		}
	}
	return dst
}

type source struct {
	upstream string
	applied  bool
}

const (
	maxPooledOutput = 8 << 20
	// These estimate what an entry in errors takes, beside its texts.
	bytesPerError  = 250
	bytesPerDetail = 50
)

var writers = sync.Pool{New: func() any { return new(writer) }}

func newWriter() *writer {
	w, _ := writers.Get().(*writer)
	return w
}

func (w *writer) release() {
	if w == nil || cap(w.out) > maxPooledOutput {
		return
	}
	*w = writer{out: w.out[:0], path: w.path[:0]}
	writers.Put(w)
}

// object's fetched is nil if the selection makes no calls.
func (w *writer) object(s *selection, v value.Value, fetched *fetchedObjects) bool {
	if s.announces != nil || s.deferred != nil {
		defer w.leave(w.enter(s, v, fetched))
	}
	w.out = append(w.out, '{')
	ok, cursor := true, v.Cursor()
	for _, f := range s.fields {
		if w.isFull() {
			return false
		}
		ok = w.field(f, v, &cursor, fetched) && ok
	}
	if fetched != nil {
		fetched.written++
	}
	w.out = value.Close(w.out, '}')
	return ok
}

func (w *writer) isFull() bool {
	return len(w.out) > w.room && w.abandon()
}

func (w *writer) abandon() bool {
	w.x.abandon(Exceeded("response_size", w.x.limits.ResponseSize, "the response is too large"))
	return true
}

// field writes a key, its value and a comma.
func (w *writer) field(f *field, parent value.Value, cursor *value.Cursor, siblings *fetchedObjects) bool {
	w.out = append(w.out, f.key...)
	def := f.def
	if def == nil {
		w.out = append(w.out, ',')
		return true
	}
	var fetched *fetchedField
	if f.fetchIndex >= 0 {
		fetched = &siblings.fields[f.fetchIndex]
	}
	w.path = append(w.path, step{f, -1})
	var ok bool
	switch args, err := w.x.arguments(f); {
	case err != nil:
		ok = w.fail(def.typ, err)
	case def.binding != nil:
		ok = w.result(f, &fetched.results[siblings.written], fetched)
	case def.compute != nil:
		ok = w.value(f, def.typ, def.compute(parent, args), fetched)
	case len(f.from) == 1 && fetched == nil:
		// Of two members with one key the cursor may find either, so it is not
		// for values that the fetch has read too.
		ok = w.value(f, def.typ, cursor.Get(f.from[0].Name), nil)
	default:
		ok = w.value(f, def.typ, parent.At(f.from), fetched)
	}
	w.path = w.path[:len(w.path)-1]
	w.out = append(w.out, ',')
	return ok
}

func (w *writer) result(f *field, r *Result, fetched *fetchedField) bool {
	outer := w.source
	w.source = source{f.def.binding.Upstream, outer.applied || r.Applied}
	if r.StaleAge > 0 {
		w.stale = append(w.stale, staleField{w.appendPath(nil), r.StaleAge.Round(time.Millisecond).Seconds()})
		w.room -= w.pathSize()
	}
	if r.Remark != nil {
		w.record(r.Remark)
	}
	var ok bool
	if r.Err != nil {
		ok = w.fail(f.def.typ, r.Err)
	} else {
		ok = w.value(f, f.def.typ, r.Value, fetched)
	}
	w.source = outer
	return ok
}

func (w *writer) value(f *field, t *typeRef, v value.Value, fetched *fetchedField) bool {
	failures := v.Failures()
	for _, failure := range failures {
		w.report(f, t, failure)
	}
	if v.IsNil() {
		if t.nonNull && failures == nil {
			return w.failValue(f, t, "null")
		}
		return w.null(t)
	}
	start, fragments, tasks := len(w.out), len(w.found.fragments), len(w.found.tasks)
	var ok bool
	switch kind := v.Kind(); {
	case t.kind == kindList && kind == value.List:
		ok = w.list(f, t.item, v, fetched)
	case t.kind == kindComposite && kind == value.Object:
		member := t.named.memberOf(v, f.isRemote)
		if member < 0 {
			return w.failValue(f, t, "an object that matches none of its types")
		}
		var beneath *fetchedObjects
		if f.fetchesBelow {
			beneath = &fetched.children[member]
		}
		if via := f.children[member].via; via != nil {
			return w.entity(via, beneath)
		}
		ok = w.object(f.children[member], v, beneath)
	default:
		if t.kind == kindCustomScalar {
			if err := v.Loss(); err != nil { // a null within it would pass for a real one
				return w.fail(t, errmap.From(err))
			}
		}
		if w.out, ok = appendLeaf(w.out, t, v); !ok {
			return w.failValue(f, t, describeMisfit(t, v))
		}
	}
	if !ok {
		w.room -= len(w.out) - start // discarded work counts too
		w.out, w.found = w.out[:start], discoveries{w.found.fragments[:fragments], w.found.tasks[:tasks]}
		return w.null(t)
	}
	return true
}

func (w *writer) list(f *field, itemType *typeRef, v value.Value, fetched *fetchedField) bool {
	w.out = append(w.out, '[')
	last := len(w.path)
	w.path = append(w.path, step{f, 0})
	ok := true
	for item := range v.Items() {
		if w.isFull() {
			break
		}
		ok = w.value(f, itemType, item, fetched) && ok
		w.out = append(w.out, ',')
		w.path[last].index++
	}
	w.path = w.path[:last]
	w.out = value.Close(w.out, ']')
	return ok
}

func (w *writer) null(t *typeRef) bool {
	w.out = append(w.out, "null"...)
	return !t.nonNull || w.x.onError == Null
}

func (w *writer) fail(t *typeRef, err *errmap.Error) bool {
	w.record(err)
	return w.null(t)
}

func (w *writer) pathSize() int {
	size := bytesPerDetail * len(w.prefix)
	for _, s := range w.path {
		size += len(s.field.key)
	}
	return size
}

func (w *writer) failValue(f *field, t *typeRef, got string) bool {
	return w.fail(t, w.failures.badValue(misfit{w.source.upstream, f.def, t, got}))
}
