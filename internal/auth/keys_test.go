package auth

import (
	"context"
	"crypto/ed25519"
	"encoding/json"
	"errors"
	"log/slog"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/go-jose/go-jose/v4"
)

func setWith(id string) ([]byte, error) {
	key := ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize)).Public()
	return json.Marshal(jose.JSONWebKeySet{Keys: []jose.JSONWebKey{{Key: key, KeyID: id}}})
}

func TestOldKeysAreReplacedOnlyByNewOnes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var logged strings.Builder
		source := &keySource{log: slog.New(slog.NewTextHandler(&logged, nil)), get: func(context.Context) ([]byte, error) { return setWith("old") }}
		if _, err := source.renewed(t.Context()); err != nil {
			t.Fatal(err)
		}
		wantAfter := func(wait time.Duration, id string) {
			t.Helper()
			time.Sleep(wait)
			source.current(t.Context())
			synctest.Wait()
			if set := source.current(t.Context()); !set.has(id) || len(set.Keys) != 1 {
				t.Errorf("after %v the keys are %s, want only %q", wait, set.text, id)
			}
		}
		source.get = func(context.Context) ([]byte, error) { return nil, errors.New("down") }
		wantAfter(time.Hour, "old")
		if !strings.Contains(logged.String(), "cause=down") {
			t.Errorf("the log does not give the cause: %q", logged.String())
		}
		source.get = func(context.Context) ([]byte, error) { return setWith("new") }
		wantAfter(maxKeyAge, "old")
		wantAfter(time.Second, "new")
	})
}

func TestUnknownKeysCostOneFetchASecond(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		fetches, start := 0, time.Now()
		source := &keySource{get: func(context.Context) ([]byte, error) { fetches++; return setWith("only") }}
		var clients sync.WaitGroup
		for range 20 {
			clients.Go(func() {
				for range 5 {
					if _, err := source.renewed(t.Context()); err != nil {
						t.Error(err)
					}
				}
			})
		}
		clients.Wait()
		if took := time.Since(start); fetches > 1+int(took/fetchPause) {
			t.Errorf("%d fetches in %v", fetches, took)
		}
	})
}
