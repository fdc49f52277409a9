package resolvers

import (
	"github.com/breakwater-graphql/breakwater/errmap"
	"github.com/breakwater-graphql/breakwater/policy"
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
