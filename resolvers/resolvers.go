// Package resolvers binds each field to an upstream call and a policy. It fills
// in the call's templates, shares identical calls within a request, and batches.
package resolvers

import (
	"fmt"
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
	"github.com/breakwater-graphql/breakwater/upstreams/grpc"
	"github.com/breakwater-graphql/breakwater/upstreams/kafka"
	"github.com/breakwater-graphql/breakwater/upstreams/local"
	"github.com/breakwater-graphql/breakwater/upstreams/oauth"
	"github.com/breakwater-graphql/breakwater/upstreams/rest"
)

// Upstream is a service that fields can be bound to.
type Upstream struct {
	// Errors also holds the upstream's name.
	Errors errmap.Upstream
	Policy *policy.Upstream
	// Forward names the client's headers to pass on, in lower case.
	Forward []string
	// Set holds headers for every call.
	Set []upstreams.Header
	// Cookies names the client's cookies to pass on, and Return the headers of a
	// reply that go back to the client.
	Cookies, Return []string
	// Tokens is nil unless calls need an OAuth token.
	Tokens *oauth.Source
	// SnakeCase and Form say how a REST service wants its requests.
	SnakeCase, Form bool
	// HasCertificate says that the gateway proves itself with mutual TLS.
	HasCertificate bool
	// Identity tells the service, and who the gateway is to it, from whatever had
	// this name before a reload.
	Identity string
	// URLSecrets are the credentials in the query of the upstream's URL.
	URLSecrets []string

	// At most one of REST, GRPC, Kafka and Go is set. With none, the upstream's config
	// is at fault, and the fields bound to it are checked no further.
	REST  *rest.Client
	GRPC  *grpc.Client
	Kafka *kafka.Client
	Go    *local.Endpoint
	// Descriptors is nil until a gRPC upstream's are known.
	Descriptors *grpc.Descriptors
}

// Protocol is "gRPC", "Kafka", "Go" or "REST".
func (u *Upstream) Protocol() string {
	if u.GRPC != nil {
		return "gRPC"
	}
	if u.Kafka != nil {
		return "Kafka"
	}
	if u.Go != nil {
		return "Go"
	}
	return "REST"
}

// Options are what all the resolvers share. Each outlives any one Set.
type Options struct {
	Upstreams map[string]*Upstream
	// FieldPolicy lays a binding's own policy over that of its upstream.
	FieldPolicy func(*schema.Binding, policy.Config, *problem.List) policy.Config
	// These bound the calls of one request, and the bytes that they hold.
	MaxCalls, MaxTransfer int
	Stale                 *StaleStore
	Telemetry             *telemetry.Telemetry
}

// Set holds the resolvers of one schema. It is the engine's backend.
type Set struct {
	resolvers []*resolver // by Binding.Index
	options   Options
}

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

// Bind checks each binding of s against its upstream. The Set works in spite of
// any problems, but the fields that have one fail with INTERNAL.
func Bind(s *schema.Schema, options Options) (*Set, problem.List) {
	set := &Set{options: options}
	var problems problem.List
	replies := newReplyCheck(s)
	// Fields that make the same calls share a chain, and so can share calls.
	type chainKey struct {
		upstream, operation string
		policy              policy.Config
	}
	chains := map[chainKey]*policy.Chain[*value.Doc]{}
	for _, b := range s.Bindings {
		r := &resolver{Binding: b, name: b.Name(), schema: s, upstream: options.Upstreams[b.Upstream], references: b.References()}
		set.resolvers = append(set.resolvers, r)
		if found := r.bind(options.Upstreams, replies); found != nil {
			problems = append(problems, found...)
			r.unusable = errmap.New(errmap.Internal, fmt.Sprintf("%s does not match what %s offers", b.Name(), b.Upstream))
			r.unusable.Upstream, r.unusable.Cause = b.Upstream, found
		}
		if r.upstream != nil {
			r.policy = options.FieldPolicy(b, r.upstream.Policy.Config(), &problems)
		}
		if b.IsSubscription { // there is no one reply to race for or to keep
			r.policy.Hedge, r.policy.Stale = policy.Hedge{}, policy.Stale{}
		}
		if r.observer = options.Telemetry.Operation(b.Upstream, r.operation); r.unusable != nil {
			continue
		}
		key := chainKey{b.Upstream, r.operation, r.policy}
		if chains[key] == nil {
			chains[key] = policy.NewChain[*value.Doc](r.upstream.Policy, r.operation, r.policy)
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
