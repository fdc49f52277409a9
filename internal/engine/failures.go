package engine

import (
	"context"
	"fmt"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/breakwater-graphql/breakwater/errmap"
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
