package engine

import (
	"github.com/99designs/gqlgen/graphql"

	"github.com/breakwater-graphql/breakwater/errmap"
	"github.com/breakwater-graphql/breakwater/internal/value"
)

// A transport tells the engine what gqlgen's RawParams has no field for by these
// keys of its Extensions.
const (
	// OnErrorKey holds the request's onError, as a value.Value.
	OnErrorKey = "onError"
	// StreamsKey holds [Streams], if the transport can send more than one response.
	StreamsKey = "breakwater.streams"
)

// Streams is the value at [StreamsKey]. No client's JSON can have this type.
type Streams struct {
	// Deferred and Events say whether it can deliver @defer, and a subscription.
	Deferred, Events bool
}

// OnError is what an error does to the rest of a response. It follows a change
// to the GraphQL specification that is still pending.
type OnError string

// The behaviours.
const (
	// Propagate moves the null of a non-null field up to its parent.
	Propagate OnError = "PROPAGATE"
	// Null leaves it where it is.
	Null OnError = "NULL"
	// Halt stops at the first error, and gives no data.
	Halt OnError = "HALT"
)

func readOptions(params *graphql.RawParams) (onError OnError, streams Streams, err *errmap.Error) {
	onError = Propagate
	if given, _ := params.Extensions[OnErrorKey].(value.Value); !given.IsNil() {
		if onError = OnError(given.Text()); onError != Propagate && onError != Null && onError != Halt {
			return "", streams, errmap.Invalid(errmap.CodeBadRequest, "onError must be PROPAGATE, NULL or HALT")
		}
	}
	streams, _ = params.Extensions[StreamsKey].(Streams)
	return onError, streams, nil
}

// Params turns an object into the Variables or Extensions of gqlgen's RawParams.
// It leaves the values undecoded, so numbers keep every digit.
func Params(object value.Value) map[string]any {
	var all map[string]any
	for key, member := range object.Members() {
		if all == nil {
			all = map[string]any{}
		}
		all[string(key)] = member
	}
	return all
}
