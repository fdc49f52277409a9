package engine

import (
	"context"
	"fmt"
	"slices"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/breakwater-graphql/breakwater/errmap"
	"github.com/breakwater-graphql/breakwater/internal/value"
)

// failures are the failed positions of a response. They are rendered last,
// since a later write can make all of them unsafe to retry.
type failures struct {
	positions []position
	// paths holds the path of each position, one after another.
	paths     ast.Path
	badValues map[misfit]*errmap.Error
}

type position struct {
	failure
	field   *field
	pathEnd int
}

// failure is what positions with the same message and extensions share.
type failure struct {
	err     *errmap.Error
	applied bool
}

// misfit is a kind of value that a field cannot hold.
type misfit struct {
	upstream string
	field    *fieldDef
	want     *typeRef
	got      string
}

func (w *writer) record(err *errmap.Error) {
	fs := &w.failures
	fs.paths = w.appendPath(fs.paths)
	fs.positions = append(fs.positions, position{failure{err, w.source.applied}, w.path[len(w.path)-1].field, len(fs.paths)})
	w.room -= bytesPerError + w.pathSize() + len(err.Message) + bytesPerDetail*(len(err.Violations)+len(err.Metadata))
	for _, v := range err.Violations {
		w.room -= len(v.Field) + len(v.Message)
	}
}

// report records a failure that a reply has at the value being written, whose type
// is t. Its path goes on to where it arose, as far as the client asked for that.
func (w *writer) report(f *field, t *typeRef, failure value.Failure) {
	if f.def.isGroup() { // its value is its parent's, where this has been reported
		return
	}
	depth, beneath := len(w.path), failure.Beneath
	if t == f.def.typ {
		beneath = f.def.pastRoute(beneath)
	}
	for len(beneath) > 0 {
		if index, ok := beneath[0].Int64(); t.kind == kindList && ok && index >= 0 {
			w.path, t, beneath = append(w.path, step{f, int(index)}), t.item, beneath[1:]
		} else if f = f.childAt(beneath[0].Text()); t.kind == kindComposite && f != nil {
			w.path, t = append(w.path, step{f, -1}), f.def.typ
			if len(f.from) > 0 {
				beneath = f.def.pastRoute(beneath[1:])
			}
		} else {
			break
		}
	}
	w.record(errmap.From(failure.Err))
	w.path = w.path[:depth]
}

// pastRoute skips what is left of the field's select or @from, for a null that
// came to rest part of the way along that.
func (f *fieldDef) pastRoute(beneath []value.Value) []value.Value {
	route := f.from[min(1, len(f.from)):]
	if f.binding != nil {
		route = f.binding.Select
	}
	for ; len(route) > 0; route = route[1:] {
		if slices.EqualFunc(route, beneath[:min(len(route), len(beneath))], func(step value.Step, key value.Value) bool {
			return step.InList() && key.Kind() == value.Number || step.Name.String() == string(key.Text())
		}) {
			return beneath[len(route):]
		}
	}
	return beneath
}

// childAt returns the field that an upstream was asked for under key, or the
// group that holds it, or nil.
func (f *field) childAt(key []byte) *field {
	for _, s := range f.children {
		for child := range s.allFields {
			switch {
			case !child.isAsked:
			case len(child.from) == 0 && child.childAt(key) != nil,
				len(child.from) > 0 && child.from[0].Name.String() == string(key):
				return child
			}
		}
	}
	return nil
}

// badValue returns one error for all the positions of a misfit.
func (fs *failures) badValue(m misfit) *errmap.Error {
	if fs.badValues[m] == nil {
		if fs.badValues == nil {
			fs.badValues = map[misfit]*errmap.Error{}
		}
		fs.badValues[m] = errmap.BadValue(m.upstream, fmt.Sprintf("%s gave %s where %s needs %s", m.upstream, m.got, m.field.coordinate, m.want.source))
	}
	return fs.badValues[m]
}

// errors renders the response's errors, and logs those that arose in writing.
func (w *writer) errors(ctx context.Context) gqlerror.List {
	fs, abandoned := &w.failures, w.x.abandoned.Load()
	if len(fs.positions) == 0 && abandoned == nil {
		return nil
	}
	request := errmap.Context{TraceID: traceID(ctx), Written: w.x.written.Load()}
	if abandoned != nil {
		request.Applied = w.x.applied.Load()
		return gqlerror.List{abandoned.GraphQL(request)}
	}
	for _, err := range fs.badValues {
		w.x.log.WarnContext(ctx, "upstream reply does not fit the schema", "upstream", err.Upstream, "cause", err.Message)
	}

	rendered := map[failure]*gqlerror.Error{}
	entries, list := make([]gqlerror.Error, len(fs.positions)), make(gqlerror.List, len(fs.positions))
	pathStart := 0
	for i, p := range fs.positions {
		shared := rendered[p.failure]
		if shared == nil {
			request.Applied = p.applied
			shared = p.err.GraphQL(request)
			rendered[p.failure] = shared
		}
		entries[i] = *shared
		entries[i].Path, entries[i].Locations = fs.paths[pathStart:p.pathEnd:p.pathEnd], p.field.locations
		list[i], pathStart = &entries[i], p.pathEnd
	}
	return list
}
