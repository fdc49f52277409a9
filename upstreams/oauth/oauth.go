// Package oauth gets the access tokens that an upstream requires, by the client
// credentials grant of OAuth 2.
package oauth

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"github.com/breakwater-graphql/breakwater/errmap"
)

const (
	fetchTimeout = 10 * time.Second
	// pause is how long a failed fetch, or one that a refusal caused, stands
	// before there is another. It keeps an outage from flooding the token server.
	pause = time.Second
	// A token is renewed ahead of its expiry, by a tenth of its life up to this.
	maxHeadStart = time.Minute
)

// Source holds one client's current token. It is safe for concurrent use.
type Source struct {
	config clientcredentials.Config
	client *http.Client
	errors errmap.Upstream

	mu sync.Mutex
	// current is the latest token, and last the latest attempt at getting one.
	current, last *fetch
	refusedAt     time.Time
}

type fetch struct {
	done chan struct{}
	// These are set before done is closed. Times are zero for never.
	token                     string
	err                       *errmap.Error
	ended, renewAt, expiresAt time.Time
}

// New returns a source that fetches its first token when it is first asked.
func New(config clientcredentials.Config, transport http.RoundTripper, errors errmap.Upstream) *Source {
	client := &http.Client{
		Transport: transport,
		// A redirect would take the secret elsewhere.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	return &Source{config: config, client: client, errors: errors}
}

// Secret returns the client's secret, so that it can be kept out of logs.
func (s *Source) Secret() string { return s.config.ClientSecret }

// Token returns a bearer token. It waits only if there is none that is valid.
func (s *Source) Token(ctx context.Context) (string, *errmap.Error) {
	f := s.usable(ctx)
	select {
	case <-f.done:
		return f.token, f.err
	case <-ctx.Done():
		return "", s.errors.Interrupted(ctx, errmap.NotSent)
	}
}

func (s *Source) usable(ctx context.Context) *fetch {
	s.mu.Lock()
	defer s.mu.Unlock()
	now := time.Now()
	isPast := func(t time.Time) bool { return !t.IsZero() && now.After(t) }
	if s.current != nil && isPast(s.current.expiresAt) {
		s.current = nil
	}
	isFree := s.last == nil || !s.last.ended.IsZero() && (s.last.err == nil || now.Sub(s.last.ended) > pause)
	if isFree && (s.current == nil || isPast(s.current.renewAt)) {
		s.last = &fetch{done: make(chan struct{})}
		go s.run(context.WithoutCancel(ctx), s.last) // others will wait for it too
	}
	if s.current != nil {
		return s.current
	}
	return s.last
}

// Refused notes that the upstream did not accept token, and reports whether
// there may be a better one to be had.
func (s *Source) Refused(token string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.current == nil || s.current.token != token {
		return true
	}
	if time.Since(s.refusedAt) < pause {
		return false
	}
	s.current, s.refusedAt = nil, time.Now()
	return true
}

func (s *Source) run(ctx context.Context, f *fetch) {
	ctx, cancel := context.WithTimeout(context.WithValue(ctx, oauth2.HTTPClient, s.client), fetchTimeout)
	defer cancel()
	token, err := s.config.Token(ctx)

	s.mu.Lock()
	defer s.mu.Unlock()
	defer close(f.done)
	if f.ended = time.Now(); err != nil {
		f.err = s.classify(fmt.Errorf("get an OAuth token: %w", err))
		return
	}
	if kind := token.Type(); kind != "Bearer" { // RFC 6749 forbids using a type that is not understood
		f.err = s.errors.AuthFailed(s.errors.Unreachable(fmt.Errorf("the OAuth token is of type %q, not Bearer", kind), errmap.NotSent))
		return
	}
	f.token, s.current = token.AccessToken, f
	if !token.Expiry.IsZero() {
		f.expiresAt, f.renewAt = token.Expiry, token.Expiry.Add(-min(time.Until(token.Expiry)/10, maxHeadStart))
	}
}

// classify tells a token server that says no from one that is down.
func (s *Source) classify(err error) *errmap.Error {
	failure := s.errors.Unreachable(err, errmap.NotSent)
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		if status := refusal.Response.StatusCode; status < http.StatusInternalServerError && status != http.StatusTooManyRequests {
			return s.errors.AuthFailed(failure)
		}
	}
	return failure
}
