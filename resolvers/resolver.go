package resolvers

import (
	"maps"
	"slices"

	"github.com/breakwater-graphql/breakwater/errmap"
	"github.com/breakwater-graphql/breakwater/internal/fault"
	"github.com/breakwater-graphql/breakwater/internal/problem"
	"github.com/breakwater-graphql/breakwater/internal/telemetry"
	"github.com/breakwater-graphql/breakwater/internal/value"
	"github.com/breakwater-graphql/breakwater/internal/waterfall"
	"github.com/breakwater-graphql/breakwater/policy"
	"github.com/breakwater-graphql/breakwater/schema"
	"github.com/breakwater-graphql/breakwater/upstreams"
)

// resolver makes one field's calls.
type resolver struct {
	*schema.Binding
	name     string // Binding.Name(), built once
	schema   *schema.Schema
	upstream *Upstream
	// unusable, if set, is the answer to every call.
	unusable *errmap.Error

	protocol
	policy   policy.Config
	chain    *policy.Chain[*value.Doc]
	observer *telemetry.Operation
	// references are those that go into the call.
	references []*schema.Reference
	// headerReferences are those in a @graphql's headers, on which the roots of a request must agree.
	headerReferences []*schema.Reference
	// wrapsResponse says that the field's type is made from $response, and so is
	// there even when the body is a list or is empty.
	wrapsResponse bool
	// claims are those that the field reads. It makes no call without them all.
	claims []*schema.Reference
	// usesClaims also counts the claims that reach the call through a carry.
	usesClaims bool
	// takesPasswords says that an argument, at some depth, is named as a credential.
	takesPasswords bool
	// required are the values of the parent without which no call is made.
	required []requirement
	// atRisk are the references to $parent, if a parent can have failed in part.
	atRisk  []*schema.Reference
	headers headerRules

	// An Experiment sets these, on a copy.
	faults    fault.List
	waterfall *waterfall.Waterfall
	isolated  bool
}

// protocol is the part of a resolver that differs between protocols.
type protocol struct {
	// operation names what is called, without any value: "GET /orders/{id}".
	operation string
	endpoint  upstreams.Endpoint
	streamer  upstreams.Streamer
	// encode sets a call's target and body.
	encode     func(*scope, *upstreams.Call) *errmap.Error
	idempotent bool
	write      bool
}

func (r *resolver) bind(services map[string]*Upstream, replies *replyCheck) (problems problem.List) {
	var reply place // of unknown form, unless a descriptor tells
	switch u := r.upstream; {
	case u == nil:
		if r.Upstream != "" { // which the schema has reported
			problems.Addf(r.At("upstream"), "the config has no upstream %q; %s", r.Upstream, problem.Suggest(r.Upstream, slices.Collect(maps.Keys(services))))
		}
		r.unusable = errmap.New(errmap.Internal, "the field has no upstream")
	case r.Go != nil && u.Go != nil:
		r.bindGo()
	case r.Go != nil:
		problems.Addf(r.At("resolver"), "%s is an upstream in the config; give the resolver another name", r.Upstream)
	case u.Go != nil:
		problems.Addf(r.At("upstream"), "%s is a Go resolver; use @go", r.Upstream)
	case r.Kafka != nil && u.Kafka != nil:
		r.bindKafka()
	case u.Kafka != nil:
		problems.Addf(r.At("upstream"), "%s is a Kafka upstream; use @publish or @consume", r.Upstream)
	case r.Kafka != nil && (u.REST != nil || u.GRPC != nil):
		problems.Addf(r.At("upstream"), "%s is not a Kafka upstream; give it a kafka:// url", r.Upstream)
	case r.GRPC == nil && u.GRPC != nil:
		problems.Addf(r.At("upstream"), "%s is a gRPC upstream; use @grpc, or give it an http:// url", r.Upstream)
	case r.GRPC != nil && u.REST != nil:
		problems.Addf(r.At("upstream"), "%s is a REST upstream; use @rest, or give it a grpc:// url", r.Upstream)
	case u.REST != nil && r.GraphQL != nil:
		r.bindGraphQL()
	case u.REST != nil:
		r.bindREST(&problems)
	case u.Descriptors != nil:
		reply = r.bindGRPC(&problems)
	default:
		r.unusable = u.Errors.Refused("its descriptors have not been read yet")
	}
	if r.upstream != nil {
		r.headers = newHeaderRules(r.upstream, r.Binding, &problems)
	}
	r.wrapsResponse = r.GraphQL == nil && !r.IsList() && r.schema.ReadsResponse(r.schema.Public.Types[r.Field.Type.Name()])
	r.claims = slices.DeleteFunc(r.AllReferences(), func(c *schema.Reference) bool { return c.Source != schema.Claims })
	r.usesClaims = len(r.claims) > 0 || slices.ContainsFunc(r.references, func(c *schema.Reference) bool { return c.HoldsClaim })
	r.required, r.takesPasswords = r.requirements(), r.hasPassword(nil, map[string]bool{})
	if r.schema.HasGraphQL {
		r.atRisk = slices.DeleteFunc(r.AllReferences(), func(c *schema.Reference) bool { return c.Source != schema.Parent })
	}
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
