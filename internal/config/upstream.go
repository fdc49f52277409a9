package config

import (
	"crypto/tls"
	"errors"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/breakwater-graphql/breakwater/internal/problem"
	"github.com/breakwater-graphql/breakwater/policy"
)

// Upstream is a service behind the gateway.
type Upstream struct {
	Name string
	At   problem.Position
	// URL has the scheme grpc, grpcs, http, https, kafka or kafkas.
	URL *url.URL `yaml:"url"`
	// Protos are as written, to be looked up in ImportPaths. With neither Protos
	// nor DescriptorSet, a gRPC upstream is read by reflection.
	Protos []string `yaml:"protos"`
	// ImportPaths always ends with the config's own folder.
	ImportPaths   []string `yaml:"import_paths"`
	DescriptorSet string   `yaml:"descriptor_set"`
	Headers       Headers  `yaml:"headers"`
	Cookies       Cookies  `yaml:"cookies"`
	Auth          Auth     `yaml:"auth"`
	// Names and Encoding say how a REST service wants its requests.
	Names    string `yaml:"names" choices:"as_written snake_case"`
	Encoding string `yaml:"encoding" choices:"json form"`
	TLS      TLS    `yaml:"tls"`
	Errors   Errors `yaml:"errors"`
	// Policy is the global one with this upstream's keys on top.
	Policy policy.Config `yaml:"policy"`

	tlsConfig *tls.Config
}

// IsGRPC reports whether the upstream speaks gRPC.
func (u *Upstream) IsGRPC() bool { return u.hasScheme("grpc", "grpcs") }

func (u *Upstream) hasScheme(schemes ...string) bool {
	return u.URL != nil && slices.Contains(schemes, u.URL.Scheme)
}

// parseURL never quotes text, since a URL can hold a password.
func parseURL(text string) (*url.URL, error) {
	if scheme, brokers, _ := strings.Cut(text, "://"); scheme == "kafka" || scheme == "kafkas" {
		return parseBrokers(scheme, brokers)
	}
	parsed, err := url.Parse(text)
	switch {
	case !strings.Contains(text, "://"):
		return nil, errors.New("has no scheme; begin it with grpc://, grpcs://, http://, https:// or kafka://")
	case err != nil || parsed.Hostname() == "" || parsed.Port() != "" && !isPort(parsed.Port()):
		return nil, errors.New("is not a URL; write it like https://orders.internal/api or grpc://127.0.0.1:9001")
	}
	if schemes := []string{"grpc", "grpcs", "http", "https", "kafka", "kafkas"}; !slices.Contains(schemes, parsed.Scheme) {
		return nil, errors.New("has an unknown scheme; " + problem.Suggest(parsed.Scheme, schemes))
	}
	return parsed, nil
}

func (c checker) checkUpstream(name string, u *Upstream) {
	path := keyPath{"upstreams", name}
	u.Name, u.At = name, c.config.Position(path...)
	c.checkURL(path.child("url"), u)
	c.checkDescriptors(path, u)
	c.checkHeaders(path.child("headers"), u)
	c.checkCookies(path.child("cookies", "forward"), u)
	c.checkErrors(path.child("errors"), u)
	c.checkAuth(path.child("auth", "oauth2"), u)
	c.checkHTTPOnly(path, u)
	c.checkKafka(path, u)
	c.loadTLS(path.child("tls"), u)
}

func (c checker) checkURL(path keyPath, u *Upstream) {
	if u.URL == nil {
		c.fault(path, "is required; add one like https://orders.internal/api or grpc://127.0.0.1:9001")
		return
	}
	if u.URL.User != nil {
		c.fault(path, "holds credentials; send them with headers.set.authorization instead")
	}
	if u.URL.Fragment != "" {
		c.fault(path, `has a fragment, which is never sent; remove it, or write "#" as %%23`)
	}
	if u.IsGRPC() && (strings.Trim(u.URL.Path, "/") != "" || u.URL.RawQuery != "") {
		c.fault(path, "a gRPC URL has no path or query; end it at the port, and name the service in @grpc(method:)")
	}
	if u.hasScheme("grpc") && u.URL.Port() == "" {
		c.fault(path, "plain gRPC has no usual port; add one, like grpc://inventory:9001")
	}
}

func (c checker) checkHTTPOnly(path keyPath, u *Upstream) {
	for _, key := range []keyPath{{"names"}, {"encoding"}, {"errors", "code"}, {"errors", "message"}, {"errors", "violations"}, {"errors", "rules"}} {
		if (u.IsGRPC() || u.IsKafka()) && c.has(path.child(key...)) {
			protocols := "REST"
			if key[0] == "errors" {
				protocols = "REST and GraphQL"
			}
			c.fault(path.child(key...), "is only for %s; remove it", protocols)
		}
	}
}

func (c checker) checkDescriptors(path keyPath, u *Upstream) {
	if u.hasScheme("http", "https") {
		for _, key := range []string{"protos", "import_paths", "descriptor_set"} {
			if c.has(path.child(key)) {
				c.fault(path.child(key), "is only for gRPC; remove it, or begin the url with grpc:// or grpcs://")
			}
		}
		return
	}
	switch {
	case len(u.Protos) > 0 && u.DescriptorSet != "":
		c.fault(path.child("descriptor_set"), "cannot be used with protos; keep one of the two")
	case len(u.Protos) == 0 && len(u.ImportPaths) > 0:
		c.fault(path.child("import_paths"), "has no effect without protos; list the .proto files, or remove it")
	}
	u.DescriptorSet = c.file(path.child("descriptor_set"), u.DescriptorSet)

	for i, folder := range u.ImportPaths {
		u.ImportPaths[i] = join(c.folder(), folder)
		if info, err := os.Stat(u.ImportPaths[i]); err != nil || !info.IsDir() {
			c.missing(path.child("import_paths", strconv.Itoa(i)), "folder")
		}
	}
	u.ImportPaths = append(u.ImportPaths, c.folder())
	for i, name := range u.Protos {
		if !slices.ContainsFunc(u.ImportPaths, func(folder string) bool { return isFile(join(folder, name)) }) {
			item := path.child("protos", strconv.Itoa(i))
			c.fault(item, "no file %q beside this config or in import_paths; fix the name, or add its folder to import_paths", c.written(item))
		}
	}
}
