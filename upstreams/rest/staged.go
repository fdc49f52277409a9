package rest

import (
	"net/http"

	"github.com/breakwater-graphql/breakwater/errmap"
	"github.com/breakwater-graphql/breakwater/internal/value"
)

// Failure classifies a reply that is not a 2xx as if the service had sent it, by
// the rules of its [ErrorFormat]. Injected faults use it.
func (c *Client) Failure(status int, header http.Header, body []byte) *errmap.Error {
	reply := value.NewDoc()
	reply.Bytes = body
	return c.readJSON(&exchange{status: status, header: header, body: body, format: &c.options.ErrorFormat}, reply)
}
