package resolvers

import (
	"context"
	"slices"

	"github.com/breakwater-graphql/breakwater/errmap"
	"github.com/breakwater-graphql/breakwater/internal/telemetry"
	"github.com/breakwater-graphql/breakwater/internal/value"
	"github.com/breakwater-graphql/breakwater/internal/waterfall"
	"github.com/breakwater-graphql/breakwater/policy"
	"github.com/breakwater-graphql/breakwater/upstreams"
)

func (r *resolver) attempt(ctx context.Context, f *flight, attempt policy.Attempt, record *waterfall.Attempt) (reply *value.Doc, err *errmap.Error) {
	ctx, observed := r.observer.Start(ctx, r.name, attempt.Number)
	injected, err := r.faults.Inject(ctx, r.upstream.Errors, r.upstream.injectedStatus)
	if err == nil {
		parent, state := telemetry.Propagate(ctx)
		head := r.head()
		reply, err = r.send(ctx, &f.call, upstreams.Attempt{Traceparent: parent, Tracestate: state, FreshConnection: attempt.FreshConnection, Head: head})
		if head != nil && head.Header != nil {
			if f.head.Store(head); err == nil && (r.ReadsResponse || r.Batch != nil && head.Header["Link"] != nil) {
				describe(reply, head)
			}
		}
	}
	if err != nil {
		err = r.redact(err, f)
	}
	replaceFailures(reply, func(within *errmap.Error) *errmap.Error { return r.blame(r.redact(within, f), f) })
	observed.End(err)
	record.Finish(err, injected.String())
	return reply, err
}

// send adds an OAuth token if the upstream needs one. If that is refused, which
// means that the call had no effect, it tries once more with a new token.
func (r *resolver) send(ctx context.Context, call *upstreams.Call, attempt upstreams.Attempt) (*value.Doc, *errmap.Error) {
	tokens := r.upstream.Tokens
	if tokens == nil {
		return r.endpoint.Do(ctx, call, attempt)
	}
	for isSecond := false; ; isSecond = true {
		token, err := tokens.Token(ctx)
		if err != nil {
			return nil, err
		}
		authorized := *call
		authorized.Headers = append(slices.Clip(call.Headers), upstreams.Header{Name: "authorization", Value: "Bearer " + token})
		reply, err := r.endpoint.Do(ctx, &authorized, attempt)
		if err == nil || err.Category != errmap.Unauthenticated || isSecond || !tokens.Refused(token) {
			redact := func(err *errmap.Error) *errmap.Error { return telemetry.Redact(err, []string{token}) }
			replaceFailures(reply, redact)
			return reply, redact(err)
		}
	}
}

// redact takes out the call's credentials, which an upstream's error may repeat.
func (r *resolver) redact(err *errmap.Error, f *flight) *errmap.Error {
	if f.passwords != nil {
		// These are kept out of the log. What a client acts on stays whole, even for the password "password".
		hidden := telemetry.Redact(err, f.passwords)
		hidden.Code, hidden.Violations, err = err.Code, err.Violations, hidden
	}
	secrets := slices.Clip(r.headers.fixedSecrets)
	secrets = append(secrets, cookiePairs(f.client, r.headers.cookies)...)
	for _, name := range r.headers.secret {
		secrets = append(secrets, f.client[name]...)
	}
	for _, h := range f.call.Headers {
		if IsCredentialName(h.Name) {
			secrets = append(secrets, h.Value)
		}
	}
	return telemetry.Redact(err, secrets)
}
