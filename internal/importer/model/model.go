// Package model describes a service in GraphQL's terms, whichever protocol it
// speaks, and writes that description as SDL. Types and root fields have no
// final names until then, since those depend on the project that they join.
package model

import "github.com/vektah/gqlparser/v2/ast"

// Operation is one call that a service offers.
type Operation struct {
	// ID is what the service calls it, such as "shop.v1.Inventory/GetStock".
	ID string
	// Aliases are other names by which a user may choose it.
	Aliases []string
	// Services names what it belongs to: a gRPC service, or OpenAPI tags.
	Services []string
	// Incidental, if set, is why it is imported only on request.
	Incidental string
	// Omitted, if set, is why it cannot be imported.
	Omitted string

	// Names are those that its root field could have, the best first.
	Names []string
	// Remote, if set, is its name in a GraphQL service, which a renamed field must give.
	Remote string
	// Root is the type that its field belongs to.
	Root ast.Operation
	// Upstream is the one that its field calls.
	Upstream string
	Field    Field
}

// Kind is the kind of a [Type].
type Kind string

// The kinds. All but BuiltIn are the keywords that define them.
const (
	BuiltIn   Kind = ""
	Scalar    Kind = "scalar"
	Enum      Kind = "enum"
	Object    Kind = "type"
	Input     Kind = "input"
	Union     Kind = "union"
	Interface Kind = "interface"
)

// Type is a named type. Two scalars of one name are the same type.
type Type struct {
	Kind Kind
	// Names are those that it could have, the best first.
	Names []string
	// Anonymous says that the service has no name for it, so it yields in a clash.
	Anonymous bool
	// Remote, if set, is its name in a GraphQL service, which a renamed type must give.
	Remote      string
	Description string
	// Fields are also the values of an enum.
	Fields []*Field
	// Members are those of a union, or the types that implement an interface.
	Members    []*Type
	Interfaces []*Type
	Directives []*Directive
	// When tells an object from the other members of a union.
	When *Directive
	// Omissions are the fields and members that it has in the service, and not here.
	Omissions []Note
}

// Ref is the type of a field: Named, or else a list of Item.
type Ref struct {
	Named   *Type
	Item    *Ref
	NonNull bool
}

// ListOf returns a list of item.
func ListOf(item Ref) Ref { return Ref{Item: &item} }

// Base returns the type inside any lists.
func (r Ref) Base() *Type {
	if r.Item != nil {
		return r.Item.Base()
	}
	return r.Named
}

// Field is a field, an argument or an enum's value.
type Field struct {
	Name              string
	Description       string
	Deprecated        bool
	DeprecationReason string
	Arguments         []*Field
	Type              Ref
	// Default is SDL, or empty.
	Default   string
	Directive *Directive
	// Notes say what of the service's own definition the field does not express.
	Notes []string
}

// Note is something that the schema does not express, and the reason.
type Note struct{ Subject, Reason string }

func (n Note) String() string { return n.Subject + ": " + n.Reason }
