package engine_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/vektah/gqlparser/v2/ast"
)

// reference is the specification's execution algorithm as it is written: depth
// first, one field at a time, on decoded JSON. It shares no code with the engine.
type reference struct {
	t         *testing.T
	schema    *ast.Schema
	doc       *ast.QueryDocument
	variables map[string]any
	backend   backend
	isBound   func(*ast.FieldDefinition) bool
	errors    []string
}

func (r *reference) execute() string {
	op, root := r.doc.Operations[0], r.schema.Query
	if op.Operation == ast.Mutation {
		root = r.schema.Mutation
	}
	if data, ok := r.object(root, op.SelectionSet, map[string]any{}, nil); ok {
		return data
	}
	return "null"
}

func (r *reference) collect(object *ast.Definition, set ast.SelectionSet, visited map[string]bool, into *[][]*ast.Field) {
	applies := func(condition string) bool {
		return condition == "" || slices.Contains(r.schema.GetPossibleTypes(r.schema.Types[condition]), object)
	}
	for _, selection := range set {
		switch s := selection.(type) {
		case *ast.Field:
			if r.skipped(s.Directives) {
				continue
			}
			if i := slices.IndexFunc(*into, func(group []*ast.Field) bool { return group[0].Alias == s.Alias }); i >= 0 {
				(*into)[i] = append((*into)[i], s)
			} else {
				*into = append(*into, []*ast.Field{s})
			}
		case *ast.InlineFragment:
			if !r.skipped(s.Directives) && applies(s.TypeCondition) {
				r.collect(object, s.SelectionSet, visited, into)
			}
		case *ast.FragmentSpread:
			if r.skipped(s.Directives) || visited[s.Name] {
				continue
			}
			visited[s.Name] = true
			if fragment := r.doc.Fragments.ForName(s.Name); applies(fragment.TypeCondition) {
				r.collect(object, fragment.SelectionSet, visited, into)
			}
		}
	}
}

func (r *reference) skipped(directives ast.DirectiveList) bool {
	return slices.ContainsFunc(directives, func(d *ast.Directive) bool {
		return d.Name != "defer" && d.ArgumentMap(r.variables)["if"] == (d.Name == "skip")
	})
}

func (r *reference) object(object *ast.Definition, set ast.SelectionSet, parent map[string]any, path ast.Path) (string, bool) {
	var groups [][]*ast.Field
	r.collect(object, set, map[string]bool{}, &groups)
	var members []string
	whole := true
	for _, group := range groups {
		text, ok := r.field(object, group, parent, append(slices.Clip(path), ast.PathName(group[0].Alias)))
		members, whole = append(members, strconv.Quote(group[0].Alias)+":"+text), whole && ok
		if !ok && object == r.schema.Mutation {
			break
		}
	}
	return "{" + strings.Join(members, ",") + "}", whole
}

func (r *reference) field(object *ast.Definition, group []*ast.Field, parent map[string]any, path ast.Path) (string, bool) {
	if group[0].Name == "__typename" {
		return strconv.Quote(object.Name), true
	}
	def, resolved := object.Fields.ForName(group[0].Name), parent[group[0].Name]
	if r.isBound(def) {
		text, failure := r.backend(object.Name+"."+def.Name, encode(parent), encode(group[0].ArgumentMap(r.variables)))
		if failure != nil {
			return r.fail(def.Type, path, failure.Code)
		}
		resolved = decode(r.t, text)
	}
	var merged ast.SelectionSet
	for _, node := range group {
		merged = append(merged, node.SelectionSet...)
	}
	return r.complete(def.Type, merged, resolved, path)
}

func (r *reference) fail(t *ast.Type, path ast.Path, code string) (string, bool) {
	r.errors = append(r.errors, path.String()+" "+code)
	return "null", !t.NonNull
}

func (r *reference) complete(t *ast.Type, set ast.SelectionSet, v any, path ast.Path) (string, bool) {
	if v == nil && !t.NonNull {
		return "null", true
	}
	orNull := func(text string, whole bool) (string, bool) {
		if whole {
			return text, true
		}
		return "null", !t.NonNull
	}
	def := r.schema.Types[t.Name()]
	switch v := v.(type) {
	case []any:
		if t.Elem != nil {
			items, whole := make([]string, len(v)), true
			for i, item := range v {
				var ok bool
				items[i], ok = r.complete(t.Elem, set, item, append(slices.Clip(path), ast.PathIndex(i)))
				whole = whole && ok
			}
			return orNull("["+strings.Join(items, ",")+"]", whole)
		}
	case map[string]any:
		if def.IsAbstractType() {
			name, _ := v["__typename"].(string)
			def = r.schema.Types[name]
		}
		if t.Elem == nil && def != nil && def.Kind == ast.Object {
			return orNull(r.object(def, set, v, path))
		}
	case json.Number:
		if t.NamedType == "Int" {
			return v.String(), true
		}
		if t.NamedType == "String" {
			return encode(v.String()), true
		}
	case string:
		if t.NamedType == "String" || t.Elem == nil && def.EnumValues.ForName(v) != nil {
			return encode(v), true
		}
	}
	return r.fail(t, path, "BAD_UPSTREAM_RESPONSE")
}

func encode(v any) string {
	text, err := json.Marshal(v)
	if err != nil {
		panic(fmt.Sprint(v, err))
	}
	return string(text)
}
