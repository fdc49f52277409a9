package resolvers

import (
	"net/http"

	"github.com/breakwater-graphql/breakwater/errmap"
	"github.com/breakwater-graphql/breakwater/internal/value"
)

var problemHeader = http.Header{"Content-Type": {"application/problem+json"}}

// itemFailure classifies the status of one of a batch's keys as if it had been
// a whole reply. It returns nil if the status reports no failure.
func itemFailure(upstream errmap.Upstream, status value.Value) *errmap.Error {
	if text := string(status.Text()); !hasScalar(status) || status.IsScalar() && (text == "" || text == "false") {
		return nil
	}
	code := status.Lookup("code")
	number, isNumber := code.Int64()
	httpStatus, _ := status.Lookup("status").Int64()
	if httpStatus == 0 && number >= http.StatusOK {
		httpStatus = number
	}
	category, isCategory := errmap.ParseCategory(string(code.Text()))
	if isNumber && 0 < number && number <= int64(errmap.Unauthenticated) {
		category, isCategory = errmap.Category(number), true
	}
	switch {
	case httpStatus >= http.StatusMultipleChoices:
		return upstream.FromHTTP(int(httpStatus), problemHeader, status.AppendJSON(nil))
	case httpStatus != 0, isNumber && number == 0, string(code.Text()) == "OK":
		return nil
	case isCategory:
		// Without the entry's other members, such as its key, it is a google.rpc.Status.
		doc := value.NewDoc()
		bare := doc.Object()
		bare.Set("code", doc.Int(int64(category)))
		for _, name := range []string{"message", "details"} {
			if member := status.Lookup(name); !member.IsNil() {
				bare.Set(name, member)
			}
		}
		return upstream.FromHTTP(category.HTTPStatus(), nil, bare.AppendJSON(nil))
	}
	return upstream.FromHTTP(http.StatusInternalServerError, problemHeader, status.AppendJSON(nil))
}
