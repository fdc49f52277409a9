package config

import (
	"fmt"
	"maps"
	"net"
	"slices"
	"strconv"
	"strings"

	"github.com/breakwater-graphql/breakwater/internal/problem"
)

// checker finds the problems that a value's type does not show, and completes
// the config: it joins paths, expands globs and loads certificates.
type checker struct {
	config   *Config
	problems *problem.List
}

func (c checker) check() {
	c.checkListeners()
	c.findSchema()
	c.checkClients()
	c.config.GraphiQL.Query = c.file(keyPath{"graphiql", "query"}, c.config.GraphiQL.Query)
	for _, name := range slices.Sorted(maps.Keys(c.config.Upstreams)) {
		c.checkUpstream(name, c.config.Upstreams[name])
	}
	c.checkConsumers()
}

// fault reports a problem with the value at path, unless that only follows from
// one that the decoder found there or above.
func (c checker) fault(path keyPath, format string, args ...any) {
	for n := range len(path) + 1 {
		if c.config.places[path[:n].id()].faulty {
			return
		}
	}
	c.problems.Addf(c.config.Position(path...), "%s: %s", path, fmt.Sprintf(format, args...))
}

// written returns the scalar at path in a form that is safe to quote.
func (c checker) written(path keyPath) string { return c.config.places[path.id()].written }

func (c checker) has(path keyPath) bool {
	_, ok := c.config.places[path.id()]
	return ok
}

func (c checker) checkListeners() {
	c.checkAddress(keyPath{"listen"}, c.config.Listen)
	c.loadServerTLS()
	if admin := c.config.Admin; admin != "" {
		c.checkAddress(keyPath{"admin"}, admin)
		if admin == c.config.Listen && !strings.HasSuffix(admin, ":0") {
			c.fault(keyPath{"admin"}, "is the same as listen; give it a port of its own")
		}
	}
}

func (c checker) checkAddress(path keyPath, address string) {
	host, port, err := net.SplitHostPort(address)
	if err != nil || !isPort(port) || strings.ContainsAny(host, "/ ") {
		c.fault(path, "%q is not an address; write HOST:PORT, like 127.0.0.1:4000, or :4000 for all interfaces", c.written(path))
	}
}

func isPort(text string) bool {
	_, err := strconv.ParseUint(text, 10, 16)
	return err == nil
}
