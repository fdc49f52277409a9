package engine_test

import (
	"slices"
	"testing"
	"testing/synctest"

	"github.com/breakwater-graphql/breakwater/errmap"
)

const branches = `
type Query { slow: Node @call  quick: Node @call }
type Mutation { first: Node @call  second: Node @call  must: Int! @call }
type Node { child: Int @call }`

func TestABranchDoesNotWaitForAnother(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		childAsked := make(chan struct{})
		e := newEngine(load(t, branches), func(field, _, _ string) (string, *errmap.Error) {
			switch field {
			case "Query.slow":
				<-childAsked // a deadlock, if the levels advance in step
			case "Node.child":
				close(childAsked)
				return "1", nil
			}
			return "{}", nil
		}, roomy)
		if got := run(t, e, `{ slow { __typename } quick { child } }`, ""); string(got.Data) != `{"slow":{"__typename":"Node"},"quick":{"child":1}}` {
			t.Errorf("got %s %v", got.Data, got.Errors)
		}
	})
}

func TestMutationsRunInOrderUntilDataIsLost(t *testing.T) {
	var calls []string
	e := newEngine(load(t, branches), func(field, _, _ string) (string, *errmap.Error) {
		if calls = append(calls, field); field == "Mutation.must" {
			return "", errmap.New(errmap.Unavailable, "down")
		}
		return map[bool]string{true: "1", false: "{}"}[field == "Node.child"], nil
	}, roomy)
	got := run(t, e, `mutation { second { child } first { child } must never: first { child } }`, "")
	if want := []string{"Mutation.second", "Node.child", "Mutation.first", "Node.child", "Mutation.must"}; !slices.Equal(calls, want) || string(got.Data) != "null" {
		t.Errorf("the calls were %v, and the data is %s", calls, got.Data)
	}
}

func TestAPanicCostsOneField(t *testing.T) {
	e := newEngine(load(t, branches), func(field, _, _ string) (string, *errmap.Error) {
		if field == "Query.quick" || field == "Mutation.first" {
			panic("secret")
		}
		return "{}", nil
	}, roomy)
	got := run(t, e, `{ slow { __typename } quick { child } }`, "")
	if string(got.Data) != `{"slow":{"__typename":"Node"},"quick":null}` || !slices.Equal(codes(got), []string{"quick INTERNAL"}) {
		t.Errorf("got %s %v", got.Data, got.Errors)
	}
	if facts := run(t, e, `mutation { first { child } }`, "").Errors[0].Extensions; facts["outcomeUnknown"] != true || facts["retryable"] != false {
		t.Errorf("a write that panicked has %v", facts)
	}
}
