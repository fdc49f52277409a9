package resolvers

import (
	"errors"

	"google.golang.org/protobuf/types/descriptorpb"

	"github.com/breakwater-graphql/breakwater/errmap"
	"github.com/breakwater-graphql/breakwater/internal/problem"
	"github.com/breakwater-graphql/breakwater/internal/protobuf"
	"github.com/breakwater-graphql/breakwater/internal/value"
	"github.com/breakwater-graphql/breakwater/upstreams"
)

// bindGRPC returns the form of the method's reply.
func (r *resolver) bindGRPC(problems *problem.List) place {
	descriptors, name := r.upstream.Descriptors, r.GRPC.Method
	md, found := descriptors.Method(name)
	switch {
	case name == "": // which the schema has reported
		r.unusable = errmap.New(errmap.Internal, "the field has no method")
		return place{}
	case !found:
		problems.Addf(r.At("method"), "%s has no method %q; %s", r.Upstream, name, problem.Suggest(name, descriptors.MethodNames()))
		return place{}
	case md.IsStreamingClient():
		problems.Addf(r.At("method"), "%s takes a stream of requests, which a field cannot send; bind another method", name)
		return place{}
	case md.IsStreamingServer() && !r.IsSubscription:
		problems.Addf(r.At("method"), "%s streams; bind it to a field of Subscription, or bind a unary method", name)
		return place{}
	case !md.IsStreamingServer() && r.IsSubscription:
		problems.Addf(r.At("method"), "%s gives one reply; a subscription needs a method that streams them", name)
		return place{}
	}

	method := r.upstream.GRPC.Method(descriptors, md)
	r.operation, r.endpoint = string(md.Parent().FullName())+"/"+string(md.Name()), method
	r.streamer = method
	messages := argumentMessages{}
	r.encode = func(s *scope, call *upstreams.Call) *errmap.Error {
		s.messages = messages
		var err error
		if call.Body, err = method.Encode(nil, s.evaluate(r.GRPC.Request)); err == nil {
			return nil
		}
		if fault, ok := errors.AsType[*protobuf.FieldError](err); ok {
			return invalidInput(r.argumentPath(fault.Path), fault.Message)
		}
		return errmap.From(err)
	}
	options, _ := md.Options().(*descriptorpb.MethodOptions)
	level := options.GetIdempotencyLevel()
	r.setIdempotence(level == descriptorpb.MethodOptions_NO_SIDE_EFFECTS, level == descriptorpb.MethodOptions_IDEMPOTENT)

	check := requestCheck{resolver: r, problems: problems, seen: map[visit]bool{}, messages: messages}
	check.template(r.GRPC.Request, messagePlace(md.Input()))
	if len(*problems) == 0 {
		// With every reference absent, what is left to encode is the literals.
		if _, err := method.Encode(nil, (&scope{doc: value.NewDoc()}).evaluate(r.GRPC.Request)); err != nil {
			problems.Addf(r.At("request"), "request: %v", err)
		}
	}
	return messagePlace(md.Output())
}
