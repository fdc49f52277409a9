package config

// descriptions are what an editor shows beside each key, by [keyName]. A key that
// has none is still in the JSON Schema.
var descriptions = map[string]string{ //nolint:gosec // it describes client_secret, and holds none
	"config.Config.listen":    "The address to serve on: HOST:PORT, or :PORT for all interfaces.",
	"config.Config.tls":       "A certificate with which to serve HTTPS.",
	"config.Config.admin":     "The address for metrics, upstream status and profiles. Off unless set.",
	"config.Config.schema":    "The SDL: a file or a glob, or a list of them, relative to this file.",
	"config.Config.policy":    "Policies for all upstreams.",
	"config.Config.upstreams": "The services, by the names that directives and errors use.",
	"config.Config.limits":    "Bounds on what one request may cost.",
	"config.Config.shutdown":  "The two steps of stopping, which run one after the other.",
	"config.Config.graphiql":  "The page at /.",

	"config.Config.consumers":         "Operations to run for the records of Kafka topics, by name.",
	"config.Config.subgraph":          "Whether to serve _service and _entities, for an Apollo Federation 2 router. Only the router should then be able to reach the gateway.",
	"config.Config.introspection":     "Whether clients may read the schema.",
	"config.Config.partial_status":    "The status of a response with both data and errors: 200 or 294.",
	"config.Config.compression":       "Whether to gzip large responses for clients that ask.",
	"config.Config.cors":              "Which other sites' pages may call.",
	"config.Config.persisted_queries": "Requests that name their document instead of sending it.",
	"config.Config.auth":              "How clients prove who they are.",
	"config.Config.rate_limit":        "A limit on each client's requests. Off unless set.",

	"config.CORS.origins": "The origins that may call, with credentials.",

	"config.PersistedQueries.automatic": "Whether clients may register documents by hash.",
	"config.PersistedQueries.manifest":  "A file of the only documents that may run.",

	"config.ClientAuth.jwt": "Verifies clients' tokens against a key set.",

	"config.JWT.jwks":       "Where the issuer's keys are.",
	"config.JWT.issuer":     "What a token's iss must be.",
	"config.JWT.audience":   "A token's aud must hold one of these.",
	"config.JWT.algorithms": "The only algorithms that a token may be signed with.",
	"config.JWT.header":     "The header that carries the token.",
	"config.JWT.cookie":     "A cookie that may carry the token.",

	"config.ClientRateLimit.per_second":    "Requests a second from one client to this replica.",
	"config.ClientRateLimit.burst":         "Requests that one client may send at once.",
	"config.ClientRateLimit.client_header": "The header in which a proxy gives the client's address.",

	"config.KeyPair.cert": "A PEM file with the certificate chain.",
	"config.KeyPair.key":  "A PEM file with the private key.",

	"config.GraphiQL.enabled": "Whether to serve the page.",
	"config.GraphiQL.query":   "A file with the operation that GraphiQL opens on.",

	"config.Shutdown.drain_delay": "How long to keep serving after SIGTERM, while not ready.",
	"config.Shutdown.timeout":     "How long the requests in flight may then take.",

	"config.Limits.request_timeout":   "An operation's time, retries included.",
	"config.Limits.concurrency":       "Requests in flight before more are shed.",
	"config.Limits.streams":           "Sockets and subscriptions open at once.",
	"config.Limits.socket_operations": "Operations under way on one socket.",
	"config.Limits.header_timeout":    "A client's time to send its headers.",
	"config.Limits.body_timeout":      "A client's time to send its body.",
	"config.Limits.write_timeout":     "A client's time to read the response.",
	"config.Limits.idle_timeout":      "How long a silent connection stays open.",
	"config.Limits.header_size":       "A request's URL and headers.",
	"config.Limits.body_size":         "A request's body.",
	"config.Limits.reply_size":        "One reply from an upstream, after decompression.",
	"config.Limits.response_size":     "The response to the client.",
	"config.Limits.transfer_size":     "All of a request's calls and replies together.",
	"config.Limits.stale_size":        "All the replies kept for policy.stale.",
	"config.Limits.calls":             "A request's upstream calls, retries aside.",
	"config.Limits.tokens":            "Tokens in a document.",
	"config.Limits.depth":             "The nesting of fields, and of fragments.",
	"config.Limits.fragments":         "Fragments, and operations, in a document.",
	"config.Limits.aliases":           "Aliases in a document.",
	"config.Limits.plan_size":         "An operation's fields, with its fragments expanded.",
	"config.Limits.objects":           "Objects in a response that have calls beneath them.",

	"config.Upstream.url":            "http:// or https:// for REST and GraphQL; grpc:// or grpcs:// for gRPC; kafka:// or kafkas://, with commas between brokers, for Kafka.",
	"config.Upstream.protos":         "The .proto files. With neither these nor descriptor_set, the service is read by reflection.",
	"config.Upstream.import_paths":   "Folders in which to find protos and their imports.",
	"config.Upstream.descriptor_set": "A binary FileDescriptorSet, in place of protos.",
	"config.Upstream.headers":        "Headers for every call.",
	"config.Upstream.cookies":        "Cookies for every call.",
	"config.Upstream.auth":           "How the gateway proves itself, beyond fixed headers.",
	"config.Upstream.names":          "How a REST service spells the names in its requests; as_written by default.",
	"config.Upstream.encoding":       "How a REST service wants its bodies; json by default.",
	"config.Upstream.tls":            "How to verify the service, and a certificate for mutual TLS.",
	"config.Upstream.errors":         "How to read the service's errors, and how much of them clients see.",
	"config.Upstream.policy":         "Overrides the top-level policy, key by key.",

	"config.Headers.forward": "The client's headers to pass on. None are by default.",
	"config.Headers.set":     "Fixed headers, by name.",
	"config.Headers.return":  "The headers of a reply that go back to the client.",

	"config.Cookies.forward": "The client's cookies to pass on.",

	"config.Auth.oauth2": "A client of the client credentials grant.",
	"config.Auth.sasl":   "How to sign in to a Kafka cluster.",

	"config.SASL.mechanism": "The SASL mechanism. Use plain only with TLS.",
	"config.SASL.username":  "The gateway's user name.",
	"config.SASL.password":  "Its password. Take it from the environment.",

	"config.Consumer.upstream":     "The name of a Kafka upstream.",
	"config.Consumer.topic":        "The topic to read. Its dead letters go to TOPIC.DLQ.",
	"config.Consumer.group":        "The consumer group in which replicas share the work.",
	"config.Consumer.operation":    "A file with the operation to run. A record's value is its variables.",
	"config.Consumer.retry_topics": "The delay of each retry topic, in order. 5s is the topic TOPIC.retry.5s.",

	"config.OAuth2.token_url":     "The token endpoint.",
	"config.OAuth2.client_id":     "The gateway's client id.",
	"config.OAuth2.client_secret": "The client's secret. Take it from the environment.",
	"config.OAuth2.scopes":        "The scopes to ask for.",
	"config.OAuth2.params":        "Further fields of the token request, such as audience.",

	"config.TLS.ca":          "A PEM file of roots to trust, in place of the system's.",
	"config.TLS.cert":        "A PEM file with the gateway's certificate.",
	"config.TLS.key":         "A PEM file with its private key.",
	"config.TLS.server_name": "The name to verify, if not the URL's host.",

	"config.Errors.messages":   "Which of the service's texts clients see; safe by default.",
	"config.Errors.metadata":   "The keys of its error metadata that clients see.",
	"config.Errors.code":       "The path to the machine code in an error's body.",
	"config.Errors.message":    "The path to the message in an error's body.",
	"config.Errors.violations": "Where an error lists the inputs at fault.",
	"config.Errors.rules":      "Categories for particular replies. The first rule that matches wins.",

	"config.Violations.select":  "The path to the list, or to a map from field to messages.",
	"config.Violations.field":   "The path, in an item, to the input's name; * for a map.",
	"config.Violations.message": "The path, in an item, to its message; * for a map.",

	"config.Rule.status":   "The HTTP statuses that match.",
	"config.Rule.header":   "Headers that the reply must have, with their values.",
	"config.Rule.body":     "Paths into the body, with the values that they must have.",
	"config.Rule.category": "The category of a reply that matches.",
	"config.Rule.retry_at": "A header that holds, in Unix seconds, when to try again.",

	"policy.Config.timeout":    "The time for one attempt.",
	"policy.Config.retry":      "How a failed call is sent again.",
	"policy.Config.breaker":    "When to stop calling an operation that keeps failing.",
	"policy.Config.hedge":      "Sends a slow read a second time.",
	"policy.Config.stale":      "Answers a failed read with the last good reply.",
	"policy.Config.bulkhead":   "Bounds the calls under way to an upstream.",
	"policy.Config.rate_limit": "Spaces out the calls to an upstream.",

	"policy.Retry.attempts":  "Attempts in all, so 1 turns retries off.",
	"policy.Retry.max_delay": "The longest wait between two attempts.",
	"policy.Retry.budget":    "Retries and hedges that each call earns for its operation.",
	"policy.Retry.burst":     "How many can be saved up.",

	"policy.Breaker.enabled":  "Whether there is a breaker.",
	"policy.Breaker.requests": "Client requests that must see a failure before it opens.",
	"policy.Breaker.calls":    "Attempts that must fail before it opens.",
	"policy.Breaker.after":    "How long they must have been failing.",
	"policy.Breaker.delay":    "The time between probes while it is open.",

	"policy.Bulkhead.enabled":     "Whether there is a bulkhead.",
	"policy.Bulkhead.concurrency": "Calls under way. One operation may have half.",
	"policy.Bulkhead.queue":       "Requests that wait for a place.",
	"policy.Bulkhead.max_wait":    "How long each waits before it fails.",
	"policy.Bulkhead.window":      "Calls of one field that one request has under way.",

	"policy.Hedge.delay": "How long to wait for the first attempt. Off unless set.",

	"policy.RateLimit.per_second": "Attempts a second from this replica. Off unless set.",
	"policy.RateLimit.max_wait":   "How long one waits for its turn.",

	"policy.Stale.max_age": "The oldest reply to use. Off unless set.",
}
