package server

import (
	"encoding/json"
	"slices"
	"strconv"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/breakwater-graphql/breakwater/errmap"
	"github.com/breakwater-graphql/breakwater/internal/engine"
	"github.com/breakwater-graphql/breakwater/internal/value"
)

// deferFormat is a wire format for deferred fields, by the parameter that asks for it.
type deferFormat string

const (
	deferSpec       deferFormat = "deferSpec=20220824"
	incrementalSpec deferFormat = "incrementalSpec=v0.2"
)

// object is JSON in the making. Each method adds one member and a comma.
type object []byte

func (o object) key(name string) object { return append(append(append(o, '"'), name...), '"', ':') }

func (o object) raw(name string, text []byte) object {
	return append(append(o.key(name), text...), ',')
}

// text leaves an empty one out.
func (o object) text(name, text string) object {
	if text == "" {
		return o
	}
	return append(value.AppendQuoted(o.key(name), []byte(text)), ',')
}

func (o object) encoded(name string, v any) object {
	text, err := json.Marshal(v)
	if err != nil {
		panic(err) // every value is the gateway's own
	}
	return o.raw(name, text)
}

func (o object) path(name string, path ast.Path) object {
	return append(errmap.AppendPath(o.key(name), path), ',')
}

func (o object) errors(list gqlerror.List) object {
	if len(list) == 0 {
		return o
	}
	return append(errmap.AppendJSON(o.key("errors"), list), ',')
}

// list adds an object for each of items, and nothing if there are none.
func list[T any](o object, name string, items []T, members func(object, T) object) object {
	if len(items) == 0 {
		return o
	}
	o = append(o.key(name), '[')
	for _, item := range items {
		o = append(value.Close(members(append(o, '{'), item), '}'), ',')
	}
	return append(value.Close(o, ']'), ',')
}

// appendResponse leaves data out for a request that was never executed. format
// matters only if fields were deferred.
func appendResponse(dst []byte, response *graphql.Response, format deferFormat) []byte {
	o := object(append(dst, '{'))
	if response.Data != nil {
		o = o.raw("data", response.Data)
	}
	o = o.errors(response.Errors)
	if update, ok := response.Extensions[engine.UpdateKey].(*engine.Update); ok {
		delete(response.Extensions, engine.UpdateKey)
		if format == incrementalSpec {
			o = o.updateByID(update)
		} else {
			o = o.updateByPath(update)
		}
		o = append(strconv.AppendBool(o.key("hasNext"), *response.HasNext), ',')
	}
	if len(response.Extensions) > 0 {
		o = o.encoded("extensions", response.Extensions)
	}
	return value.Close(o, '}')
}

func (o object) updateByID(update *engine.Update) object {
	o = list(o, "pending", update.Pending, func(o object, f engine.Fragment) object {
		return o.text("id", f.ID).path("path", f.Path).text("label", f.Label)
	})
	o = list(o, "incremental", update.Patches, func(o object, p engine.Patch) object {
		if o = o.text("id", p.Fragment.ID); len(p.Path) > len(p.Fragment.Path) {
			o = o.path("subPath", p.Path[len(p.Fragment.Path):])
		}
		return o.raw("data", p.Data).errors(p.Errors)
	})
	return list(o, "completed", update.Completed, func(o object, c engine.Completion) object {
		return o.text("id", c.Fragment.ID).errors(c.Errors)
	})
}

func (o object) updateByPath(update *engine.Update) object {
	patches := update.Patches
	for _, c := range update.Completed {
		if c.Errors != nil {
			patches = append(patches, engine.Patch{Fragment: c.Fragment, Path: c.Fragment.Path, Data: []byte("null"), Errors: c.Errors})
		}
	}
	return list(o, "incremental", patches, func(o object, p engine.Patch) object {
		return o.raw("data", p.Data).path("path", p.Path).text("label", p.Fragment.Label).errors(p.Errors)
	})
}

// errorsIn lists a response's errors, those of its deferred fields too.
func errorsIn(response *graphql.Response) gqlerror.List {
	all := slices.Clip(response.Errors)
	if update, ok := response.Extensions[engine.UpdateKey].(*engine.Update); ok {
		for _, p := range update.Patches {
			all = append(all, p.Errors...)
		}
		for _, c := range update.Completed {
			all = append(all, c.Errors...)
		}
	}
	return all
}
