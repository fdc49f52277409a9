// Package config reads and checks gateway.yaml.
//
// To add a key, add a struct field with a yaml tag. Numbers, sizes and
// durations must be positive unless the field is tagged zero:"ok", and a string
// tagged choices:"a b" must be one of those.
package config

import (
	"crypto/tls"
	"net/http"
	"strings"
	"time"

	"github.com/breakwater-graphql/breakwater/internal/problem"
	"github.com/breakwater-graphql/breakwater/policy"
)

// Config is gateway.yaml, with defaults filled in. Its paths have been joined
// to the folder of the file.
type Config struct {
	// File is the path that the config was read from.
	File   string
	Listen string `yaml:"listen"`
	// TLS is the certificate that Listen serves, if any.
	TLS KeyPair `yaml:"tls"`
	// Admin is the address of the admin server, or empty for none.
	Admin string `yaml:"admin"`
	// Schema lists the SDL files, sorted, each once.
	Schema []string `yaml:"schema"`
	// Policy comes before Upstreams, which start from it: keys are decoded in
	// the order of the fields.
	Policy    policy.Config        `yaml:"policy"`
	Upstreams map[string]*Upstream `yaml:"upstreams"`
	Consumers map[string]*Consumer `yaml:"consumers"`
	Limits    Limits               `yaml:"limits"`
	Shutdown  Shutdown             `yaml:"shutdown"`
	GraphiQL  GraphiQL             `yaml:"graphiql"`
	// Introspection lets clients read the schema.
	Introspection bool `yaml:"introspection"`
	// Subgraph serves _service and _entities, for an Apollo Federation router.
	Subgraph bool `yaml:"subgraph"`
	// PartialStatus is the HTTP status of a response with data and errors: 200 or 294.
	PartialStatus int `yaml:"partial_status"`
	// Compression gzips large responses for the clients that ask.
	Compression      bool             `yaml:"compression"`
	CORS             CORS             `yaml:"cors"`
	PersistedQueries PersistedQueries `yaml:"persisted_queries"`
	Auth             ClientAuth       `yaml:"auth"`
	RateLimit        ClientRateLimit  `yaml:"rate_limit"`

	schemaGlobs []string
	places      map[string]place
	tlsConfig   *tls.Config
}

// Limits bound what one request may cost.
type Limits struct {
	RequestTimeout time.Duration `yaml:"request_timeout"`
	// Concurrency is how many requests may be in flight before more are shed.
	Concurrency int `yaml:"concurrency"`
	// Streams is how many sockets and subscriptions may be open.
	Streams int `yaml:"streams"`
	// SocketOperations is how many operations one socket may have under way.
	SocketOperations int `yaml:"socket_operations"`
	// These bound a client that is slow to send, slow to read, or silent.
	HeaderTimeout time.Duration `yaml:"header_timeout"`
	BodyTimeout   time.Duration `yaml:"body_timeout"`
	WriteTimeout  time.Duration `yaml:"write_timeout"`
	IdleTimeout   time.Duration `yaml:"idle_timeout"`

	// These bound a client's request.
	HeaderSize Size `yaml:"header_size"`
	BodySize   Size `yaml:"body_size"`
	// ReplySize bounds an upstream's reply, after decompression.
	ReplySize    Size `yaml:"reply_size"`
	ResponseSize Size `yaml:"response_size"`
	// TransferSize bounds all of a request's calls and replies together.
	TransferSize Size `yaml:"transfer_size"`
	// StaleSize bounds all the replies that are kept for policy.stale.
	StaleSize Size `yaml:"stale_size"`
	// Calls bounds a request's upstream calls, not counting their retries.
	Calls int `yaml:"calls"`

	// The engine's Limits say what these count.
	Tokens    int `yaml:"tokens"`
	Depth     int `yaml:"depth"`
	Fragments int `yaml:"fragments"`
	Aliases   int `yaml:"aliases"`
	PlanSize  int `yaml:"plan_size"`
	Objects   int `yaml:"objects"`
}

// Shutdown times the two steps of stopping, which run one after the other.
type Shutdown struct {
	// DrainDelay is how long to keep serving while reporting not ready.
	DrainDelay time.Duration `yaml:"drain_delay" zero:"ok"`
	// Timeout is how long to wait for the requests in flight.
	Timeout time.Duration `yaml:"timeout"`
}

// GraphiQL configures the page at /.
type GraphiQL struct {
	// Enabled serves the page.
	Enabled bool `yaml:"enabled"`
	// Query is the path of the operation that the page opens on, if any.
	Query string `yaml:"query"`
}

func defaults() *Config {
	return &Config{
		Listen: "127.0.0.1:4000",
		Policy: policy.Defaults(),
		Limits: Limits{
			RequestTimeout:   10 * time.Second,
			Concurrency:      4096,
			Streams:          10_000,
			SocketOperations: 100,
			HeaderTimeout:    10 * time.Second,
			BodyTimeout:      10 * time.Second,
			WriteTimeout:     30 * time.Second,
			IdleTimeout:      2 * time.Minute,
			BodySize:         1 << 20,
			ReplySize:        16 << 20,
			ResponseSize:     32 << 20,
			TransferSize:     128 << 20,
			HeaderSize:       64 << 10,
			StaleSize:        64 << 20,
			Calls:            2000,
			Tokens:           100_000,
			Depth:            64,
			Fragments:        2000,
			Aliases:          1000,
			PlanSize:         30_000,
			Objects:          250_000,
		},
		GraphiQL:         GraphiQL{Enabled: true},
		Introspection:    true,
		PartialStatus:    http.StatusOK,
		Compression:      true,
		PersistedQueries: PersistedQueries{Automatic: true},
		Shutdown:         Shutdown{DrainDelay: 5 * time.Second, Timeout: 15 * time.Second},
	}
}

// Position returns the place of a key, such as "upstreams", "orders", "url", or
// of its nearest parent that the file has. An item of a list goes by its index.
func (c *Config) Position(keys ...string) problem.Position {
	for n := len(keys); n > 0; n-- {
		if found, ok := c.places[keyPath(keys[:n]).id()]; ok {
			return found.at
		}
	}
	return problem.Position{File: c.File}
}

// keyPath leads from the top of a file to one of its values.
type keyPath []string

func (p keyPath) child(keys ...string) keyPath { return append(p[:len(p):len(p)], keys...) }

func (p keyPath) String() string { return strings.Join(p, ".") }

// id tells paths apart even when a key holds a dot.
func (p keyPath) id() string { return strings.Join(p, "\x00") }

// place is what the decoder saw at a keyPath.
type place struct {
	at problem.Position
	// written is a scalar before expansion. Problems quote this, never the
	// expanded value, which may be a secret.
	written string
	// faulty says that the value already has its problem.
	faulty bool
}
