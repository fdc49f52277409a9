package main

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"
)

// pairing is a workload over a protocol.
type pairing struct {
	workload
	protocol protocol
}

func (b *bench) checkLength() error {
	if b.repeat < 1 || b.seconds < 1 || time.Duration(b.seconds)*time.Second > maxRun {
		return fmt.Errorf("--repeat must be at least 1, and --seconds from 1 to %v", maxRun.Seconds())
	}
	return nil
}

// choose returns the pairings that the flags ask for.
func (b *bench) choose(workloads []workload) (chosen []pairing, _ error) {
	if err := b.checkLength(); err != nil {
		return nil, err
	}
	workloads, err := named(workloads, b.only, func(w workload) string { return w.name })
	if err != nil {
		return nil, err
	}
	over, err := named(protocols(), b.protocols, protocol.lower)
	for _, w := range workloads {
		for _, p := range over {
			if !w.federated || p == overREST {
				chosen = append(chosen, pairing{w, p})
			}
		}
	}
	return chosen, err
}

// named returns the items with those names, or all of them for no names.
func named[T any](all []T, names []string, nameOf func(T) string) (found []T, _ error) {
	if len(names) == 0 {
		return all, nil
	}
	known := mapEach(all, nameOf)
	for _, name := range names {
		i := slices.Index(known, name)
		if i < 0 {
			return nil, fmt.Errorf("%q is none of %s", name, strings.Join(known, ", "))
		}
		found = append(found, all[i])
	}
	return found, nil
}

func (p protocol) lower() string { return strings.ToLower(string(p)) }

// starter starts a gateway in front of the blog.
type starter func(context.Context, pairing, *blog) (*gateway, error)

// try gives do a new blog and a new gateway.
func try(ctx context.Context, p pairing, start starter, do func(context.Context, *trial) (cost, error)) (c cost, err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("%s over %s: %w", p.name, p.protocol, err)
		}
	}()
	upstream, err := startBlog(ctx, p)
	if err != nil {
		return c, err
	}
	defer upstream.stop()
	g, err := start(ctx, p, upstream)
	if err != nil {
		return c, err
	}
	defer g.stop()
	g.header = p.header
	return do(ctx, &trial{gateway: g, workload: p.workload, blog: upstream})
}

func (b *bench) startOurs(ctx context.Context, p pairing, upstream *blog) (*gateway, error) {
	l := launch{files: ourFiles(p, upstream), pinned: true, admin: b.profile != ""}
	if p.traced {
		l.env = []string{"OTEL_EXPORTER_OTLP_ENDPOINT=" + upstream.startCollector()}
	}
	return b.startGateway(ctx, l)
}

// ourFiles leave every setting at its default, unless the workload needs it.
func ourFiles(p pairing, upstream *blog) map[string]string {
	files := protoFiles()
	name, scheme, settings := "web", "http", ""
	if p.protocol == overGRPC {
		name, scheme, settings = "rpc", "grpc", ", protos: [blog.proto, shapes.proto]"
	}
	if p.secure {
		scheme, settings, files["ca.pem"] = scheme+"s", settings+", tls: {ca: ca.pem}", upstream.certificate
	}
	if p.header != nil {
		settings += ", headers: {forward: [authorization, accept-language, x-request-id]}"
	}
	files[configFile] = fmt.Sprintf("schema: schema.graphql\nupstreams:\n  %s: {url: %q%s}", name, scheme+"://"+upstream.address, settings)
	files["schema.graphql"] = embedded("blog/types.graphql") + embedded("blog/"+p.protocol.lower()+".graphql") +
		shapesSchema(p.protocol) + fillerTypes(p.protocol, p.moreTypes)
	if p.federated {
		files[configFile] += fmt.Sprintf("\n  graph: {url: %q}\nsubgraph: true", "http://"+upstream.address+"/graphql")
		files["schema.graphql"] += embedded("blog/federation.graphql")
	}
	return files
}
