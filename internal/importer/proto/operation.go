// Package proto describes gRPC services for import.
package proto

import (
	"regexp"
	"slices"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/descriptorpb"

	"github.com/breakwater-graphql/breakwater/internal/importer/model"
	"github.com/breakwater-graphql/breakwater/internal/protobuf"
	"github.com/breakwater-graphql/breakwater/upstreams/grpc"
)

var (
	readVerb   = regexp.MustCompile(`^(Get|List|Describe|Search|BatchGet|Count|Find|Lookup|Query)([^a-z]|$)`)
	streamVerb = regexp.MustCompile(`^(Watch|Subscribe|Stream|Listen|Observe|Follow|Tail)([^a-z]|$)`)
	// secondVerb is in names such as GetOrCreateCart.
	secondVerb = regexp.MustCompile(`[a-z](Or|And)[A-Z]`)
)

// Operations returns every method, bound to the named upstream.
func Operations(descriptors *grpc.Descriptors, upstream string) []*model.Operation {
	c := converter{types: map[typeKey]*model.Type{}}
	var methods []protoreflect.MethodDescriptor
	for _, name := range descriptors.MethodNames() {
		md, _ := descriptors.Method(name)
		methods = append(methods, md)
	}
	slices.SortStableFunc(methods, func(a, b protoreflect.MethodDescriptor) int {
		if a.Parent() == b.Parent() {
			return a.Index() - b.Index()
		}
		return strings.Compare(string(a.Parent().FullName()), string(b.Parent().FullName()))
	})
	operations := make([]*model.Operation, len(methods))
	for i, md := range methods {
		operations[i] = c.operation(md, upstream)
		switch service := string(md.Parent().FullName()); {
		case strings.HasPrefix(service, "grpc.health."), strings.HasPrefix(service, "grpc.channelz."), strings.HasPrefix(service, "grpc.reflection."):
			operations[i].Incidental = "it is part of gRPC itself"
		case !descriptors.IsPrimary(md.Parent().FullName()):
			operations[i].Incidental = "the server does not list its service, or no --proto file defines it"
		case md.IsStreamingServer() && !isRead(md):
			operations[i].Incidental = "this stream may have effects, which a client repeats whenever it subscribes again"
		}
	}
	return operations
}

func (c converter) operation(md protoreflect.MethodDescriptor, upstream string) *model.Operation {
	name, service, fullService := string(md.Name()), string(md.Parent().Name()), string(md.Parent().FullName())
	operation := &model.Operation{
		Upstream: upstream,
		ID:       fullService + "/" + name,
		Aliases:  []string{name, service + "/" + name},
		Services: []string{fullService, service},
		Names:    []string{model.Camel(name), model.Camel(strings.TrimSuffix(service, "Service") + " " + name), model.Camel(fullService + " " + name)},
		Root:     rootOf(md),
	}
	if md.IsStreamingClient() {
		operation.Omitted = "it takes a stream of requests, which a field cannot send"
		return operation
	}

	field := &operation.Field
	field.Description, field.Deprecated = comment(md), isDeprecated(md) || isDeprecated(md.Parent())
	field.Directive = &model.Directive{Name: "grpc", Arguments: []model.Entry{
		{Name: "upstream", Value: model.Quote(upstream)},
		{Name: "method", Value: model.Quote(operation.ID)},
	}}
	if protobuf.IsWellKnown(md.Input()) {
		field.Arguments = []*model.Field{{Name: "value", Type: wellKnown(md.Input())}}
		field.Directive.Arguments = append(field.Directive.Arguments, model.Entry{Name: "request", Value: model.Quote("$args.value")})
	} else {
		field.Arguments = c.fields(md.Input(), model.Input, field)
	}
	if field.Type = model.Boolean(); md.Output().Fields().Len() > 0 {
		field.Type = c.message(md.Output(), model.Object, field)
	}
	return operation
}

func rootOf(md protoreflect.MethodDescriptor) ast.Operation {
	switch {
	case md.IsStreamingServer():
		return ast.Subscription
	case isRead(md):
		return ast.Query
	}
	return ast.Mutation
}

func isRead(md protoreflect.MethodDescriptor) bool {
	options, _ := md.Options().(*descriptorpb.MethodOptions)
	name := model.Pascal(string(md.Name()))
	reads := readVerb.MatchString(name) || md.IsStreamingServer() && streamVerb.MatchString(name)
	return options.GetIdempotencyLevel() == descriptorpb.MethodOptions_NO_SIDE_EFFECTS || reads && !secondVerb.MatchString(name)
}

func isDeprecated(d protoreflect.Descriptor) bool {
	options, ok := d.Options().(interface{ GetDeprecated() bool })
	return ok && options.GetDeprecated()
}

// internalComment matches what Google's style marks as not for publication.
var internalComment = regexp.MustCompile(`(?s)\(--.*?--\)`)

func comment(d protoreflect.Descriptor) string {
	at := d.ParentFile().SourceLocations().ByDescriptor(d)
	text := model.Paragraphs(strings.TrimPrefix(at.LeadingComments, "*"), at.TrailingComments)
	return strings.ReplaceAll(internalComment.ReplaceAllString(text, ""), "\n ", "\n")
}
