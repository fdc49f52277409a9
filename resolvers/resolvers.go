// Package resolvers binds each field to an upstream call and a policy. It fills
// in the call's templates, shares identical calls within a request, and batches.
package resolvers

import (
	"fmt"
	"log/slog"
	"maps"
	"slices"

	"github.com/breakwater-graphql/breakwater/errmap"
	"github.com/breakwater-graphql/breakwater/internal/problem"
	"github.com/breakwater-graphql/breakwater/internal/value"
	"github.com/breakwater-graphql/breakwater/policy"
	"github.com/breakwater-graphql/breakwater/schema"
	"github.com/breakwater-graphql/breakwater/upstreams"
	"github.com/breakwater-graphql/breakwater/upstreams/grpc"
	"github.com/breakwater-graphql/breakwater/upstreams/rest"
)

// Upstream is a service that fields can be bound to.
type Upstream struct {
	// Errors also holds the upstream's name.
	Errors errmap.Upstream
	Policy policy.Config
	// Forward names the client's headers to pass on, in lower case.
	Forward []string
	// Set holds headers for every call.
	Set []upstreams.Header
	// HasCredentials says that the gateway proves itself other than by a header:
	// with mutual TLS, or with a key in the URL.
	HasCredentials bool

	// At most one of REST and GRPC is set. With neither, the upstream's config
	// is at fault, and the fields bound to it are checked no further.
	REST *rest.Client
	GRPC *grpc.Client
	// Descriptors is nil until a gRPC upstream's are known.
	Descriptors *grpc.Descriptors
}

// Set holds the resolvers of one schema. It is the engine's backend.
type Set struct {
	resolvers []*resolver // by Binding.Index
	log       *slog.Logger
}

// resolver makes one field's calls.
type resolver struct {
	*schema.Binding
	schema   *schema.Schema
	upstream *Upstream
	// unusable, if set, is the answer to every call.
	unusable *errmap.Error

	protocol
	chain *policy.Chain[*value.Doc]
	// references are those that go into the call.
	references []*schema.Reference
	// required are the values of the parent without which no call is made.
	required []requirement
	headers  headerRules
}

// protocol is the part of a resolver that differs between gRPC and REST.
type protocol struct {
	// operation names what is called, without any value: "GET /orders/{id}".
	operation string
	endpoint  upstreams.Endpoint
	// encode sets a call's target and body.
	encode     func(*scope, *upstreams.Call) *errmap.Error
	idempotent bool
	write      bool
}

// Bind checks each binding of s against its upstream. The Set works in spite of
// any problems, but the fields that have one fail with INTERNAL.
func Bind(s *schema.Schema, services map[string]*Upstream, log *slog.Logger) (*Set, problem.List) {
	set := &Set{log: log}
	var problems problem.List
	replies := newReplyCheck(s)
	chains := map[[2]string]*policy.Chain[*value.Doc]{}
	for _, b := range s.Bindings {
		r := &resolver{Binding: b, schema: s, upstream: services[b.Upstream], references: b.References()}
		set.resolvers = append(set.resolvers, r)
		found := r.bind(services, replies)
		if found != nil {
			problems = append(problems, found...)
			r.unusable = errmap.New(errmap.Internal, fmt.Sprintf("%s does not match what %s offers", b.Name(), b.Upstream))
			r.unusable.Upstream, r.unusable.Cause = b.Upstream, found
		}
		if r.unusable != nil {
			continue
		}
		// Fields that make the same calls share a chain, and so can share calls.
		key := [2]string{b.Upstream, r.operation}
		if chains[key] == nil {
			chains[key] = policy.NewChain[*value.Doc](r.upstream.Errors, r.upstream.Policy)
		}
		r.chain = chains[key]
	}
	return set, append(problems, replies.finish()...)
}

func (r *resolver) bind(services map[string]*Upstream, replies *replyCheck) (problems problem.List) {
	var reply place // of unknown form, unless a descriptor tells
	switch u := r.upstream; {
	case u == nil:
		if r.Upstream != "" { // which the schema has reported
			problems.Addf(r.At("upstream"), "the config has no upstream %q; %s", r.Upstream, problem.Suggest(r.Upstream, slices.Collect(maps.Keys(services))))
		}
		r.unusable = errmap.New(errmap.Internal, "the field has no upstream")
	case r.REST != nil && u.GRPC != nil:
		problems.Addf(r.At("upstream"), "%s is a gRPC upstream; use @grpc, or give it an http:// url", r.Upstream)
	case r.GRPC != nil && u.REST != nil:
		problems.Addf(r.At("upstream"), "%s is a REST upstream; use @rest, or give it a grpc:// url", r.Upstream)
	case u.REST != nil:
		r.bindREST()
	case u.Descriptors != nil:
		reply = r.bindGRPC(&problems)
	default:
		r.unusable = u.Errors.Refused("its descriptors have not been read yet")
	}
	if r.upstream != nil {
		r.headers = newHeaderRules(r.upstream, r.Headers, r.references, &problems)
	}
	r.required = requirements(r.Binding, r.references)
	replies.binding(r.Binding, reply, &problems)
	return problems
}

// setIdempotence applies the directive's word, or else what the method tells:
// whether it changes nothing, and whether it may be repeated.
func (r *resolver) setIdempotence(readOnly, repeatable bool) {
	r.idempotent = !r.IsMutation || readOnly || repeatable
	if r.Idempotent != nil {
		r.idempotent = *r.Idempotent
	}
	r.write = !r.idempotent || r.IsMutation && !readOnly
}
