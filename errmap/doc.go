// Package errmap turns the failures of gRPC and HTTP services into one error
// shape that is safe to show to a client.
//
// An [Upstream] classifies what a service answered, or how a call to it broke,
// as an [Error]. An Error keeps its public message apart from its private
// cause, so that stack traces, SQL and addresses reach only the log. It is
// rendered as a GraphQL error by [Error.GraphQL] and [AppendJSON], or as RFC
// 9457 problem details by [Error.WriteProblem]. Each form carries a stable
// code, a safe message, a trace id, a retryable flag and, when inputs are at
// fault, the fields concerned.
//
// The package depends on nothing else in the gateway, and works in any gqlgen
// server.
package errmap
