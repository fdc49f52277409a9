package errmap_test

import (
	"fmt"
	"net/http"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/breakwater-graphql/breakwater/errmap"
)

func Example() {
	orders := errmap.Upstream{Name: "orders"}
	err := orders.FromHTTP(http.StatusServiceUnavailable, http.Header{"Retry-After": {"2"}}, []byte("no route to 10.0.0.7"))

	entry := err.GraphQL(errmap.Context{TraceID: "4bf92f3577b34da6a3ce929d0e0e4736"})
	entry.Path = ast.Path{ast.PathName("order")}

	fmt.Println("log:", err)
	fmt.Println("client:", string(errmap.AppendJSON(nil, gqlerror.List{entry})))
	// Output:
	// log: UNAVAILABLE: orders is unavailable: HTTP 503: no route to 10.0.0.7
	// client: [{"message":"orders is unavailable","path":["order"],"extensions":{"category":"UNAVAILABLE","code":"UNAVAILABLE","retryAfter":2,"retryable":true,"traceId":"4bf92f3577b34da6a3ce929d0e0e4736","upstream":"orders"}}]
}
