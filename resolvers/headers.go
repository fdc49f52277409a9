package resolvers

import (
	"fmt"
	"net/http"
	"net/textproto"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/breakwater-graphql/breakwater/errmap"
	"github.com/breakwater-graphql/breakwater/internal/problem"
	"github.com/breakwater-graphql/breakwater/schema"
	"github.com/breakwater-graphql/breakwater/upstreams"
)

var (
	credentialWords = []string{"auth", "key", "token", "secret", "cookie", "session", "credential", "password", "signature"}
	// impersonalName matches a client's headers that do not say who it is.
	impersonalName = regexp.MustCompile(`^(accept(-.*)?|user-agent|content-language|baggage|idempotency-key|(x-)?(request|correlation)-id)$`)
)

// IsCredentialName reports whether a header or a query parameter of this name
// usually holds a credential.
func IsCredentialName(name string) bool {
	name = strings.ToLower(name)
	return name != "idempotency-key" && slices.ContainsFunc(credentialWords, func(word string) bool { return strings.Contains(name, word) })
}

// headerRules are the same for every protocol. A field's own header replaces
// one that the upstream sets, which replaces a forwarded one.
type headerRules struct {
	forward []forwarded
	set     []upstreams.Header
	field   []schema.Parameter
	// required are the client's headers and cookies that go into a URL or a body.
	// Without one of them the call might be unfiltered, so it is not made.
	required []*schema.Reference
	// cookies names the client's cookies that reach the upstream, by any route.
	cookies []string
	// personal names the client's headers that reach the upstream, by any
	// route, and may say who the client is.
	personal []string
	// secret names the client's credentials that a reference reads, and
	// fixedSecrets are the gateway's own in the URL.
	secret, fixedSecrets []string
	// ownCredentials says that the gateway authenticates itself.
	ownCredentials bool
}

type forwarded struct{ name, canonical string }

func newHeaderRules(u *Upstream, b *schema.Binding, problems *problem.List) headerRules {
	field, rules := b.Headers, headerRules{set: u.Set, cookies: slices.Clone(u.Cookies), fixedSecrets: slices.Concat(u.URLSecrets, querySecrets(b))}
	rules.ownCredentials = u.HasCertificate || u.Tokens != nil || len(rules.fixedSecrets) > 0
	if u.Tokens != nil {
		rules.fixedSecrets = append(rules.fixedSecrets, u.Tokens.Secret())
	}
	for _, h := range u.Set {
		rules.ownCredentials = rules.ownCredentials || IsCredentialName(h.Name)
	}
	fromClient := func(name string) {
		if !impersonalName.MatchString(name) {
			rules.personal = append(rules.personal, textproto.CanonicalMIMEHeaderKey(name))
		}
	}
	for _, name := range u.Forward {
		if !slices.ContainsFunc(u.Set, func(h upstreams.Header) bool { return h.Name == name }) {
			rules.forward = append(rules.forward, forwarded{name, textproto.CanonicalMIMEHeaderKey(name)})
			fromClient(name)
		}
	}
	for _, r := range b.References() {
		switch name := r.Path.String(); r.Source {
		case schema.Cookies:
			rules.cookies = append(rules.cookies, name)
		case schema.Headers:
			if fromClient(name); IsCredentialName(name) {
				rules.secret = append(rules.secret, textproto.CanonicalMIMEHeaderKey(name))
			}
		case schema.Record:
		default:
			continue
		}
		if !slices.ContainsFunc(field, func(p schema.Parameter) bool { return slices.Contains(schema.References(p.Value), r) }) {
			rules.required = append(rules.required, r)
		}
	}
	for _, p := range field {
		if err := upstreams.CheckHeaderName(p.Name); err != nil {
			problems.Addf(schema.Position(p.At), "%v", err)
		}
		if p.Name = strings.ToLower(p.Name); p.Name == "authorization" && u.Tokens != nil {
			problems.Addf(schema.Position(p.At), "the auth.oauth2 of %s sends the authorization header itself; remove this one", b.Upstream)
		}
		if literal, fixed := p.Value.(schema.Literal); fixed {
			rules.ownCredentials = rules.ownCredentials || IsCredentialName(p.Name)
			if !httpguts.ValidHeaderFieldValue(string(literal.Value.Text())) {
				problems.Addf(schema.Position(p.At), "the value of %s holds a line break or a control character; remove it", p.Name)
			}
		}
		rules.field = append(rules.field, p)
	}
	return rules
}

// querySecrets returns the credentials that a directive writes into its query.
func querySecrets(b *schema.Binding) (secrets []string) {
	if b.REST == nil {
		return nil
	}
	for _, p := range b.REST.Query {
		if literal, fixed := p.Value.(schema.Literal); fixed && IsCredentialName(p.Name) {
			secrets = append(secrets, string(literal.Value.Text()))
		}
	}
	return secrets
}

// identifiesClient reports whether a call carries something of who the client is.
func (rules *headerRules) identifiesClient(client http.Header) bool {
	return slices.ContainsFunc(rules.personal, func(name string) bool { return len(client[name]) > 0 }) ||
		rules.cookies != nil && cookiePairs(client, rules.cookies) != nil
}

// keepIdempotencyKey reports whether a call has a key. It takes out a blank one,
// which the upstream would not see, and so would not guard a repeat with.
func keepIdempotencyKey(call *upstreams.Call) bool {
	isKey := func(h upstreams.Header) bool { return h.Name == "idempotency-key" }
	call.Headers = slices.DeleteFunc(call.Headers, func(h upstreams.Header) bool { return isKey(h) && strings.TrimSpace(h.Value) == "" })
	return slices.ContainsFunc(call.Headers, isKey)
}

func (r *resolver) encodeHeaders(s *scope) ([]upstreams.Header, *errmap.Error) {
	rules := &r.headers
	for _, needed := range rules.required {
		if needed.Source == schema.Record && s.record.IsNil() {
			return nil, errmap.Invalid(errmap.InvalidArgument.String(), r.name+" reads a Kafka record, so only a consumer can run it")
		}
		if len(s.read(needed).Text()) == 0 {
			noun := strings.TrimSuffix(string(needed.Source), "s")
			return nil, errmap.Invalid(errmap.InvalidArgument.String(), fmt.Sprintf("%s needs the %s %s", r.name, noun, needed.Path))
		}
	}
	if len(rules.forward) == 0 && len(rules.field) == 0 && len(rules.cookies) == 0 {
		return rules.set, nil
	}
	headers := slices.Clone(rules.set)
	for _, f := range rules.forward {
		for _, v := range s.headers[f.canonical] {
			headers = append(headers, upstreams.Header{Name: f.name, Value: v})
		}
	}
	headers = withCookies(headers, cookiePairs(s.headers, r.upstream.Cookies))
	for _, p := range rules.field {
		v := s.evaluate(p.Value)
		if v.IsNil() {
			continue
		}
		separator := p.Separator
		if separator == "" {
			separator = ", "
		}
		text := string(appendPlain(nil, v, separator))
		if !httpguts.ValidHeaderFieldValue(text) {
			return nil, r.invalidValue(p.Value, p.Name, "must not hold a line break or a control character")
		}
		headers = slices.DeleteFunc(headers, func(h upstreams.Header) bool { return h.Name == p.Name })
		headers = append(headers, upstreams.Header{Name: p.Name, Value: text})
	}
	return headers, nil
}
