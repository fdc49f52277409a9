package main

import (
	"context"
	"fmt"
)

const (
	storeQuery = `{ store { id } }`
	otherQuery = `{ other { id } }`
)

// setup says how a stack differs from the plainest one.
type setup struct {
	protocol protocol
	// moreItems are added to the one in each of store's replies.
	moreItems int
	config    string
	env       []string
}

// stack is a gateway in front of two upstreams.
type stack struct {
	*gateway
	store, other *upstream
}

func (b *bench) startStack(ctx context.Context, s setup) (*stack, error) {
	store, err := startUpstream(s.protocol, 1+s.moreItems)
	if err != nil {
		return nil, err
	}
	other, err := startUpstream(s.protocol, 1)
	if err != nil {
		store.stop()
		return nil, err
	}
	directive, descriptors := `@rest(upstream: %q, path: "/items", query: {id: "$args.id"}, select: "items")`, ""
	if s.protocol == overGRPC {
		directive, descriptors = `@grpc(upstream: %q, method: "Store/List", request: {id: "$args.id"}, select: "items")`, ", protos: [store.proto]"
	}
	g, err := b.startGateway(ctx, launch{env: s.env, admin: true, files: map[string]string{
		"store.proto": upstreamProto,
		"gateway.yaml": fmt.Sprintf("schema: schema.graphql\nupstreams:\n  store: {url: %q%s}\n  other: {url: %q%[2]s}\n%[4]s",
			store.url, descriptors, other.url, s.config),
		"schema.graphql": fmt.Sprintf(`
			type Query { store(id: ID, filter: Filter): [Item] %s  other(id: ID): [Item] %s }
			type Item { id: ID  next: Item  related(id: ID): [Item] %[1]s }
			input Filter { ids: [ID]  not: Filter }`, fmt.Sprintf(directive, "store"), fmt.Sprintf(directive, "other")),
	}})
	if err != nil {
		store.stop()
		other.stop()
		return nil, err
	}
	return &stack{g, store, other}, nil
}

func (s *stack) stop() {
	s.gateway.stop()
	s.store.stop()
	s.other.stop()
}
