package config

import (
	"errors"
	"fmt"

	"github.com/breakwater-graphql/breakwater/internal/problem"
)

// NewUpstream returns an upstream that has only a URL, or says why a config
// would refuse that URL.
func NewUpstream(url string) (*Upstream, error) {
	parsed, err := parseURL(url)
	if err != nil {
		return nil, fmt.Errorf("url: %w", err)
	}
	var problems problem.List
	u, c := &Upstream{URL: parsed}, checker{config: defaults(), problems: &problems}
	c.checkURL(keyPath{"url"}, u)
	c.loadTLS(keyPath{"tls"}, u)
	if len(problems) > 0 {
		return nil, errors.New(problems[0].Message)
	}
	return u, nil
}
