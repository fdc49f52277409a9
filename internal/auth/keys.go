package auth

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/go-jose/go-jose/v4"
	"golang.org/x/sync/singleflight"
)

const (
	// maxKeyAge is how long a withdrawn key may go on being accepted.
	maxKeyAge = 5 * time.Minute
	// fetchPause is the least time between fetches, whatever tokens arrive.
	fetchPause    = time.Second
	fetchTimeout  = 5 * time.Second
	maxKeySetSize = 1 << 20
)

// keySet is replaced, never changed. A nil one has no keys.
type keySet struct {
	jose.JSONWebKeySet
	text []byte
}

func (s *keySet) has(id string) bool { return s != nil && id != "" && len(s.Key(id)) > 0 }

// verify returns a token's payload if one of the keys signed it.
func (s *keySet) verify(token *jose.JSONWebSignature) (payload []byte, isSigned bool) {
	if s == nil {
		return nil, false
	}
	header := token.Signatures[0].Protected
	for _, key := range s.Keys {
		if header.KeyID != "" && key.KeyID != header.KeyID || key.Use == "enc" || key.Algorithm != "" && key.Algorithm != header.Algorithm {
			continue
		}
		if payload, err := token.Verify(key); err == nil {
			return payload, true
		}
	}
	return nil, false
}

// keySource keeps the last keys that it could get, so that an outage of their
// server harms only tokens of a key that is new.
type keySource struct {
	get      func(context.Context) ([]byte, error)
	log      *slog.Logger
	set      atomic.Pointer[keySet]
	fetching singleflight.Group
	// lastFetch is in Unix nanoseconds.
	lastFetch atomic.Int64
}

func (s *keySource) sinceFetch() time.Duration { return time.Since(time.Unix(0, s.lastFetch.Load())) }

// current does not wait. It returns nil until there have been keys.
func (s *keySource) current(ctx context.Context) *keySet {
	set := s.set.Load()
	if set != nil && s.sinceFetch() > maxKeyAge {
		s.fetch(ctx)
	}
	return set
}

// renewed waits for the next fetch.
func (s *keySource) renewed(ctx context.Context) (*keySet, error) {
	select {
	case result := <-s.fetch(ctx):
		return s.set.Load(), result.Err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (s *keySource) fetch(ctx context.Context) <-chan singleflight.Result {
	return s.fetching.DoChan("", func() (any, error) {
		time.Sleep(fetchPause - s.sinceFetch())
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), fetchTimeout)
		defer cancel()
		s.lastFetch.Store(time.Now().UnixNano())
		err := s.replace(ctx)
		if err != nil && s.set.Load() != nil { // the old keys go on serving, so nothing else shows it
			s.log.Warn("cannot renew the keys of tokens", "cause", err)
		}
		return nil, err
	})
}

func (s *keySource) replace(ctx context.Context) error {
	text, err := s.get(ctx)
	if old := s.set.Load(); err != nil || old != nil && bytes.Equal(old.text, text) {
		return err
	}
	keys, err := ParseKeys(text)
	if err == nil {
		s.set.Store(&keySet{keys, text})
	}
	return err
}

// ParseKeys reads a JSON Web Key Set. As RFC 7517 asks, it passes over the keys
// that it does not understand. It keeps only public ones.
func ParseKeys(text []byte) (set jose.JSONWebKeySet, err error) {
	var raw struct {
		Keys []json.RawMessage `json:"keys"`
	}
	if err := json.Unmarshal(bytes.TrimPrefix(text, []byte("\uFEFF")), &raw); err != nil {
		return set, fmt.Errorf("the key set is not JSON: %w", err)
	}
	for _, entry := range raw.Keys {
		var key jose.JSONWebKey
		if key.UnmarshalJSON(entry) == nil && key.IsPublic() {
			set.Keys = append(set.Keys, key)
		}
	}
	if set.Keys == nil {
		return set, errors.New("the key set has no public key")
	}
	return set, nil
}

// KeysAt returns the means to get a key set from a URL.
func KeysAt(url string) func(context.Context) ([]byte, error) {
	transport := &http.Transport{DisableKeepAlives: true} // which follows no redirect
	return func(ctx context.Context) ([]byte, error) {
		request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
		if err != nil {
			return nil, fmt.Errorf("get the key set: %w", err)
		}
		response, err := transport.RoundTrip(request)
		if err != nil {
			return nil, fmt.Errorf("get the key set: %w", err)
		}
		defer response.Body.Close()
		if response.StatusCode != http.StatusOK {
			return nil, fmt.Errorf("get the key set: HTTP %d", response.StatusCode)
		}
		return io.ReadAll(io.LimitReader(response.Body, maxKeySetSize))
	}
}
