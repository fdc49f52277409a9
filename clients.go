package breakwater

import (
	"context"
	"log/slog"
	"reflect"
	"slices"

	"github.com/breakwater-graphql/breakwater/internal/auth"
	"github.com/breakwater-graphql/breakwater/internal/config"
	"github.com/breakwater-graphql/breakwater/internal/persisted"
	"github.com/breakwater-graphql/breakwater/internal/problem"
	"github.com/breakwater-graphql/breakwater/internal/textfile"
)

// clients is what decides who may ask, and what. Each part may be nil.
type clients struct {
	jwt       *auth.JWT
	rateLimit *auth.RateLimit
	manifest  *persisted.Manifest
}

// newClients keeps the fetched keys and the clients' buckets of running, which
// may be nil, if their settings are the same.
func newClients(c *config.Config, running *snapshot, log *slog.Logger, problems *problem.List) (made clients) {
	switch jwt := c.Auth.JWT; {
	case jwt == nil:
	case running != nil && !jwt.HasKeysFile() && reflect.DeepEqual(jwt, running.config.Auth.JWT):
		made.jwt = running.clients.jwt
	default:
		made.jwt = auth.NewJWT(auth.JWTOptions{
			Keys: keysOf(c, problems), Issuer: jwt.Issuer, Audience: jwt.Audience, Algorithms: jwt.Algorithms, Header: jwt.Header, Cookie: jwt.Cookie,
			Log: log,
		})
	}
	if limit := c.RateLimit; running != nil && limit == running.config.RateLimit {
		made.rateLimit = running.clients.rateLimit
	} else if limit.PerSecond > 0 {
		made.rateLimit = auth.NewRateLimit(limit.PerSecond, limit.Burst, limit.ClientHeader)
	}
	readSetting(c, c.PersistedQueries.Manifest, problems, func(text []byte) (err error) {
		made.manifest, err = persisted.ParseManifest(text)
		return err
	}, "persisted_queries", "manifest")
	return made
}

func keysOf(c *config.Config, problems *problem.List) func(context.Context) ([]byte, error) {
	if !c.Auth.JWT.HasKeysFile() {
		return auth.KeysAt(c.Auth.JWT.JWKS)
	}
	var keys []byte
	readSetting(c, c.Auth.JWT.JWKS, problems, func(text []byte) error {
		keys = text
		_, err := auth.ParseKeys(text)
		return err
	}, "auth", "jwt", "jwks")
	return func(context.Context) ([]byte, error) { return keys, nil }
}

// readSetting parses the file that a key names, unless that has a problem already.
func readSetting(c *config.Config, file string, problems *problem.List, parse func([]byte) error, key ...string) {
	at := c.Position(key...)
	if file == "" || slices.ContainsFunc(*problems, func(p problem.Problem) bool { return p.At == at }) {
		return
	}
	if text, ok := textfile.Read(file, at, problems); ok {
		if err := parse([]byte(text)); err != nil {
			problems.Addf(at, "%s: %v", file, err)
		}
	}
}
