package config

import (
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/breakwater-graphql/breakwater/upstreams"
)

// Headers are sent with every call to an upstream. Names are in lower case.
type Headers struct {
	// Forward lists the client's headers to pass on, each once.
	Forward []string          `yaml:"forward"`
	Set     map[string]string `yaml:"set"`
	// Return lists the headers of a reply that go back to the client.
	Return []string `yaml:"return"`
}

// Cookies lists the client's cookies to pass on.
type Cookies struct {
	Forward []string `yaml:"forward"`
}

// gRPC metadata is narrower than HTTP headers are.
var (
	metadataName  = regexp.MustCompile(`^[0-9a-z_.-]+$`)
	metadataValue = regexp.MustCompile(`^[ -~]*$`)
)

func (c checker) checkHeaders(path keyPath, u *Upstream) {
	var forward []string
	for i, name := range u.Headers.Forward {
		item := path.child("forward", strconv.Itoa(i))
		name = strings.ToLower(name)
		switch written := c.written(item); {
		case name == "host":
			c.fault(item, "the client's host names the gateway, not the upstream; give one under headers.set instead")
		case strings.Contains(name, "*"):
			c.fault(item, "takes no wildcard; list each header by name")
		case !strings.EqualFold(written, name) && upstreams.CheckHeaderName(name) != nil:
			c.fault(item, "%q does not give the name of a header that can be forwarded; check the variable", written)
		case c.checkHeaderName(item, name, u) && !slices.Contains(forward, name):
			forward = append(forward, name)
		}
	}

	set := make(map[string]string, len(u.Headers.Set))
	for _, key := range slices.Sorted(maps.Keys(u.Headers.Set)) {
		item, name, value := path.child("set", key), strings.ToLower(key), u.Headers.Set[key]
		if _, repeated := set[name]; repeated {
			c.fault(item, "is set twice, since header names ignore case; keep one")
		}
		if c.checkHeaderName(item, name, u) {
			c.checkHeaderValue(item, name, value, u)
			set[name] = value
		}
	}
	u.Headers = Headers{Forward: forward, Set: set, Return: c.checkReturned(path.child("return"), u.Headers.Return)}
}

func (c checker) checkReturned(path keyPath, names []string) (returned []string) {
	for i, name := range names {
		item, name := path.child(strconv.Itoa(i)), strings.ToLower(name)
		switch err := upstreams.CheckHeaderName(name); {
		case err != nil:
			c.fault(item, "%v", err)
		case strings.Contains(name, "*"):
			c.fault(item, "takes no wildcard; list each header by name")
		case slices.Contains([]string{"content-type", "content-encoding", "cache-control", "expires", "etag", "last-modified"}, name) || strings.HasPrefix(name, "access-control-"):
			c.fault(item, "describes one upstream's reply, and would be taken to describe the whole response; read it in a field with $response.headers.%s", name)
		case !slices.Contains(returned, name):
			returned = append(returned, name)
		}
	}
	return returned
}

func (c checker) checkCookies(path keyPath, u *Upstream) {
	for i, name := range u.Cookies.Forward {
		if (&http.Cookie{Name: name}).Valid() != nil || strings.Contains(name, "*") { //nolint:gosec // only the name is looked at
			c.fault(path.child(strconv.Itoa(i)), "is not the name of a cookie; list each one in full")
		}
	}
	if len(u.Cookies.Forward) > 0 && slices.Contains(u.Headers.Forward, "cookie") {
		c.fault(path, "has no effect while headers.forward passes on every cookie; remove one of the two")
	}
}

func (c checker) checkHeaderName(path keyPath, name string, u *Upstream) bool {
	switch err := upstreams.CheckHeaderName(name); {
	case err != nil:
		c.fault(path, "%v", err)
	case u.IsGRPC() && name == "content-type":
		c.fault(path, "gRPC has a content-type of its own; remove it")
	case u.IsGRPC() && !metadataName.MatchString(name):
		c.fault(path, `gRPC cannot carry this name; use only letters, digits, "-", "_" and "."`)
	default:
		return true
	}
	return false
}

// checkHeaderValue never quotes the value, which is often a secret.
func (c checker) checkHeaderValue(path keyPath, name, value string, u *Upstream) {
	switch {
	case !httpguts.ValidHeaderFieldValue(value):
		c.fault(path, "the value holds a line break or another control character; remove it (look at the end)")
	case u.IsGRPC() && !strings.HasSuffix(name, "-bin") && !metadataValue.MatchString(value):
		c.fault(path, "gRPC carries only printable ASCII in a value; encode it")
	case name == "host" && (value == "" || !httpguts.ValidHostHeader(value)):
		c.fault(path, "the value is not a host; write it like orders.internal or orders.internal:8080")
	}
}
