package shop

import (
	"testing"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
)

func TestWarehouseReservesAllOrNothingAndOnceForEachKey(t *testing.T) {
	w := newWarehouse()
	for _, step := range []struct {
		name     string
		keys     []string
		lines    []lineInput
		code     codes.Code
		id       string
		lanterns int
	}{
		{"first", []string{"a"}, []lineInput{{"lantern", 10}}, codes.OK, "res-1", 2},
		{"repeated", []string{"a"}, []lineInput{{"lantern", 10}}, codes.OK, "res-1", 2},
		{"key reused", []string{"a"}, []lineInput{{"lantern", 1}}, codes.InvalidArgument, "", 2},
		{"no key", nil, []lineInput{{"lantern", 1}}, codes.InvalidArgument, "", 2},
		{"no lines", []string{"b"}, nil, codes.InvalidArgument, "", 2},
		{"negative", []string{"b"}, []lineInput{{"lantern", -1}}, codes.InvalidArgument, "", 2},
		{"too many in all", []string{"b"}, []lineInput{{"lantern", 2}, {"lantern", 1}}, codes.FailedPrecondition, "", 2},
		{"one line fails", []string{"b"}, []lineInput{{"lantern", 1}, {"anchor", 1}}, codes.Unavailable, "", 2},
		{"the rest", []string{"b"}, []lineInput{{"lantern", 2}}, codes.OK, "res-2", 0},
	} {
		made, err := w.reserve(metadata.NewIncomingContext(t.Context(), metadata.MD{"idempotency-key": step.keys}), reserveRequest{step.lines})
		level, _ := w.getStock(t.Context(), stockRequest{"lantern"})
		if status.Code(err) != step.code || made.ID != step.id || level.Remaining != step.lanterns {
			t.Errorf("%s: got %q and %v, with %d lanterns left", step.name, made.ID, err, level.Remaining)
		}
	}
}
