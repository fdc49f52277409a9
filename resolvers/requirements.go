package resolvers

import (
	"slices"

	"github.com/breakwater-graphql/breakwater/errmap"
	"github.com/breakwater-graphql/breakwater/internal/engine"
	"github.com/breakwater-graphql/breakwater/internal/value"
	"github.com/breakwater-graphql/breakwater/schema"
)

// requirement is a value of the parent, or one that is carried, that a call depends on.
type requirement struct {
	*schema.Reference
	// mayBeEmpty is true in a JSON body. Anywhere else a list or an object with
	// nothing in it is not sent, which would leave the call unfiltered.
	mayBeEmpty bool
}

func (r *resolver) requirements() []requirement {
	var inBody []*schema.Reference
	if r.REST != nil && r.upstream != nil && !r.upstream.Form {
		inBody = schema.References(r.REST.Body)
	}
	if r.Go != nil || r.GraphQL != nil {
		inBody = r.references
	}
	var required []requirement
	for _, reference := range r.references {
		if reference.Source == schema.Parent || reference.Source == schema.Carried {
			required = append(required, requirement{reference, slices.Contains(inBody, reference)})
		}
	}
	return required
}

// withoutCall returns the result for a parent that lacks something which the call
// depends on. If a failure is why it lacks that, the field fails too.
func (r *resolver) withoutCall(input engine.Input) (_ engine.Result, lacking bool) {
	for _, reference := range r.atRisk {
		if err := input.Parent.At(reference.Path).Loss(); err != nil {
			return engine.Result{Err: errmap.From(err)}, true
		}
	}
	v, lacking := r.valueWithoutCall(input)
	return engine.Result{Value: v}, lacking
}

func (r *resolver) valueWithoutCall(input engine.Input) (_ value.Value, lacking bool) {
	for _, required := range r.required {
		v := input.Parent.At(required.Path)
		if required.Source == schema.Carried {
			if v = input.Carried.At(required.Path); isOmitted(input.Carried, required.Path) {
				continue
			}
		}
		switch {
		case v.IsNil():
			return value.NullValue(), true
		case required.mayBeEmpty || v.Kind() == value.Object && r.GRPC != nil || hasScalar(v):
		case r.IsList() && v.Kind() == value.List:
			return value.EmptyList(), true
		default:
			return value.NullValue(), true
		}
	}
	return value.Value{}, false
}

func hasScalar(v value.Value) bool {
	for item := range v.Items() {
		if hasScalar(item) {
			return true
		}
	}
	for _, member := range v.Members() {
		if hasScalar(member) {
			return true
		}
	}
	return v.IsScalar()
}
