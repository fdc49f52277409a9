package shop

import (
	"context"
	"net"
	"net/http"
	"slices"
	"strings"
)

type review struct {
	ID      string `json:"id"`
	OrderID string `json:"orderId"`
	Rating  int    `json:"rating"`
	Text    string `json:"text"`
}

func serveReviews(ctx context.Context, listener net.Listener) error {
	mux := http.NewServeMux()
	mux.Handle("GET /reviews", route(http.StatusOK, listReviews))
	return serveREST(ctx, listener, mux)
}

func listReviews(r *http.Request) (any, *problem) {
	list := r.URL.Query().Get("orderIds")
	if list == "" {
		return nil, invalid(fieldError{Field: "orderIds", Detail: "must list order ids, with commas between them"})
	}
	orderIDs := strings.Split(list, ",")
	matches := []review{}
	for _, candidate := range sampleReviews {
		if slices.Contains(orderIDs, candidate.OrderID) {
			matches = append(matches, candidate)
		}
	}
	return matches, nil
}
