package engine

import (
	"bytes"
	"slices"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"

	"github.com/breakwater-graphql/breakwater/internal/value"
	"github.com/breakwater-graphql/breakwater/schema"
)

// typeKind says how a value is coerced and written.
type typeKind uint8

const (
	kindList typeKind = iota
	kindComposite
	kindInputObject
	kindEnum
	kindInt
	kindFloat
	kindString
	kindID
	kindBoolean
	kindCustomScalar
)

// typeRef is a type with its list and non-null wrappers.
type typeRef struct {
	source  *ast.Type
	kind    typeKind
	nonNull bool
	item    *typeRef   // of a list
	named   *namedType // innermost
}

type namedType struct {
	def  *ast.Definition
	kind typeKind

	fields    map[string]*fieldDef // of an object
	when      *schema.When         // of an object
	answersTo []string             // an object's name, and those of its interfaces and unions

	members  []*namedType // the objects that a composite can be
	abstract bool
	keys     []*entityKey // of _Entity, as members

	remoteName string

	enumNames map[string]string // each accepted spelling, to the value's name

	inputs []inputDef // of an input object
	oneOf  bool
}

// fieldDef is a field of an object type. Its value comes from binding, from
// compute, or else from the parent at from.
type fieldDef struct {
	name, coordinate string
	typ              *typeRef
	args             []inputDef
	access           []schema.Access
	binding          *schema.Binding
	compute          func(parent, args value.Value) value.Value
	from             value.Path
	// These are what a binding reads of its parent. An object that it reads whole
	// has a path for each of its leaves.
	parentPaths                []value.Path
	readsResponse, readsObject bool
	// entity is set for the field that fetches one.
	entity *entityKey
}

// isGroup reports whether the field only groups some of its parent's fields.
func (f *fieldDef) isGroup() bool { return f.binding == nil && f.compute == nil && len(f.from) == 0 }

type inputDef struct {
	name     string
	typ      *typeRef
	fallback *ast.Value
}

// typeSet is a schema in the form that execution reads.
type typeSet struct {
	named map[string]*namedType
}

func newTypeSet(s *schema.Schema) *typeSet {
	set := &typeSet{named: make(map[string]*namedType, len(s.Public.Types))}
	for name, def := range s.Public.Types {
		set.named[name] = &namedType{def: def, kind: kindOf(def), abstract: def.IsAbstractType(), when: s.When(def), remoteName: s.RemoteName(name)}
	}
	for _, t := range set.named {
		switch t.kind {
		case kindComposite:
			for _, member := range s.Members(t.def) {
				t.members = append(t.members, set.named[member.Name])
			}
			if !t.abstract {
				t.fields, t.answersTo = set.fields(s, t.def), []string{t.def.Name}
				for _, abstract := range s.Public.GetImplements(t.def) {
					t.answersTo = append(t.answersTo, abstract.Name)
				}
			}
		case kindInputObject:
			t.inputs, t.oneOf = set.inputs(s.Inputs(nil, ast.NamedType(t.def.Name, nil))), t.def.Directives.ForName("oneOf") != nil
		case kindEnum:
			t.enumNames = enumNames(t.def)
		default:
		}
	}
	addIntrospection(set, s)
	if s.Subgraph != nil {
		addSubgraph(set, s)
	}
	return set
}

func kindOf(def *ast.Definition) typeKind {
	switch def.Kind {
	case ast.Enum:
		return kindEnum
	case ast.InputObject:
		return kindInputObject
	case ast.Scalar:
		builtIn := map[string]typeKind{"Int": kindInt, "Float": kindFloat, "String": kindString, "ID": kindID, "Boolean": kindBoolean}
		if kind, ok := builtIn[def.Name]; ok {
			return kind
		}
		return kindCustomScalar
	default:
		return kindComposite
	}
}

func (set *typeSet) ref(t *ast.Type) *typeRef {
	ref := &typeRef{source: t, nonNull: t.NonNull, named: set.named[t.Name()]}
	if t.Elem != nil {
		ref.item = set.ref(t.Elem)
	} else {
		ref.kind = ref.named.kind
	}
	return ref
}

func (set *typeSet) fields(s *schema.Schema, object *ast.Definition) map[string]*fieldDef {
	fields := make(map[string]*fieldDef, len(object.Fields))
	for _, f := range object.Fields {
		def := &fieldDef{
			name:       f.Name,
			coordinate: object.Name + "." + f.Name,
			typ:        set.ref(f.Type),
			args:       set.inputs(s.Inputs(f, nil)),
			access:     s.Access(object, f),
			binding:    s.Binding(f),
			from:       s.From(f),
		}
		if fields[f.Name] = def; def.binding != nil && s.HasGraphQL {
			def.parentPaths = s.ParentPaths(def.binding)
			def.readsResponse = slices.ContainsFunc(def.binding.AllReferences(), func(r *schema.Reference) bool { return r.Path.InResponse() })
			def.readsObject = slices.ContainsFunc(def.binding.AllReferences(), func(r *schema.Reference) bool {
				return r.Source == schema.Parent && slices.ContainsFunc(def.parentPaths, func(p value.Path) bool {
					return len(p) > len(r.Path) && p.HasPrefix(r.Path)
				})
			})
		}
	}
	return fields
}

func (set *typeSet) inputs(inputs []schema.Input) []inputDef {
	var defs []inputDef
	for _, in := range inputs {
		defs = append(defs, inputDef{in.Name, set.ref(in.Type), in.Default})
	}
	return defs
}

// enumNames accepts each value with or without the prefix that protobuf style
// puts on it, such as ORDER_STATUS_ for OrderStatus. An exact name wins.
func enumNames(enum *ast.Definition) map[string]string {
	prefix := strings.ToUpper(value.SnakeCase(enum.Name)) + "_"
	names := map[string]string{}
	for _, v := range enum.EnumValues {
		names[prefix+v.Name] = v.Name
		names[strings.TrimPrefix(v.Name, prefix)] = v.Name
	}
	for _, v := range enum.EnumValues {
		names[v.Name] = v.Name
	}
	return names
}

// memberOf returns which of a composite's members an object is, or -1. A GraphQL
// upstream always names it.
func (t *namedType) memberOf(object value.Value, isRemote bool) int {
	if !t.abstract {
		return 0
	}
	if t.keys != nil {
		return t.keyOf(object)
	}
	typename := object.Lookup("__typename")
	return slices.IndexFunc(t.members, func(member *namedType) bool {
		switch {
		case isRemote:
			return string(typename.Text()) == member.remoteName
		case member.when != nil:
			return matches(member.when, object)
		case typename.IsNil():
			return len(t.members) == 1
		default:
			return bytes.Equal(typename.Text(), []byte(member.def.Name))
		}
	})
}

func matches(when *schema.When, object value.Value) bool {
	if len(when.Equals) == 0 {
		return object.HasAt(when.Path)
	}
	v := object.At(when.Path)
	if !v.IsScalar() {
		return false
	}
	var room [64]byte
	key := v.AppendKey(room[:0])
	return slices.ContainsFunc(when.Equals, func(want string) bool {
		return want == string(key) || v.Kind() == value.String && want == string(v.ShortName())
	})
}
