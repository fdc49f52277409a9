package e2e_test

import (
	"bytes"
	"compress/gzip"
	"strings"
	"testing"

	"github.com/breakwater-graphql/breakwater/e2e/harness"
)

const (
	unavailable = `{"code":"UNAVAILABLE","message":"store is unavailable","upstream":"store","retryable":true,"outcomeUnknown":null}`
	badResponse = `{"category":"INTERNAL","code":"BAD_UPSTREAM_RESPONSE","retryable":false,"upstream":"store"}`
)

func TestARefusedCallWasNeverSent(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		scheme, _, _ := strings.Cut(s.URL, "://")
		s.URL = scheme + "://" + harness.RefusingAddress(t)
		g := s.start(itemSchema)
		g.Query(t, readItem).Want(`{"item":null}`, unavailable)
		g.Query(t, writeItem).Want(`{"put":null}`, unavailable)
	})
}

func TestAnOutageEnds(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		s.on("Get", harness.JSON(`{"id":"1"}`))
		g := s.start(itemSchema)
		g.Query(t, readItem).Want(`{"item":{"id":"1"}}`)

		s.SetDown(true)
		g.Query(t, readItem).Want(`{"item":null}`, unavailable)

		s.SetDown(false)
		harness.Await(t, "full service", func() bool { return len(g.Query(t, readItem).Errors) == 0 })
	})
}

func TestAStaleIdleConnectionNeverShows(t *testing.T) {
	s := overREST(t)
	s.on("Get", harness.JSON(`{"id":"1"}`))
	g := s.start(itemSchema, oneAttempt)
	for range 3 {
		g.Query(t, readItem).Want(`{"item":{"id":"1"}}`)
		s.SetDown(true)
		s.SetDown(false)
	}
}

func TestMalformedReplies(t *testing.T) {
	s := overREST(t)
	g := s.start(itemSchema)
	for name, reply := range map[string]harness.Reply{
		"cut short":     harness.JSON(`{"id":"1"`),
		"trailing text": harness.JSON(`{"id":"1"} x`),
		"a login page":  harness.HTTP(200, "text/html", `<html>Sign in</html>`),
		"bad gzip":      harness.JSON(`{"id":"1"}`).With("Content-Encoding", "gzip"),
		"a list":        harness.JSON(`[{"id":"1"}]`),
		"a string":      harness.JSON(`"1"`),
	} {
		t.Run(name, func(t *testing.T) {
			s.on("Get", reply)
			g.Query(t, readItem).Want(`{"item":null}`, badResponse)
			s.TakeCalls(t, 1)
		})
	}
}

func TestOversizedReplies(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		p := s.project(itemSchema)
		p.Config += "limits: {reply_size: 4KiB}"
		g := harness.Start(t, p)

		large := `{"id":"1","name":"` + strings.Repeat("a", 100_000) + `"}`
		replies := []harness.Reply{harness.JSON(large)}
		if !s.grpc {
			replies = append(replies, gzipped(t, harness.JSON(large)))
		}
		for _, reply := range replies {
			s.on("Get", reply)
			r := g.Query(t, readItem)
			r.Want(`{"item":null}`, badResponse)
			wantContains(t, r.Body, "limits.reply_size")
			s.TakeCalls(t, 1)
		}
	})
}

func TestAReplyPastTheUsualGRPCLimit(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		s.on("Get", harness.JSON(`{"id":"1","name":"`+strings.Repeat("a", 5<<20)+`"}`))
		s.start(itemSchema, "policy: {timeout: 10s}").Query(t, readItem).Want(`{"item":{"id":"1"}}`)
	})
}

func gzipped(t *testing.T, reply harness.Reply) harness.Reply {
	t.Helper()
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	if _, err := w.Write([]byte(reply.Body)); err != nil || w.Close() != nil {
		t.Fatal("cannot compress the reply")
	}
	reply.Body = packed.String()
	return reply.With("Content-Encoding", "gzip")
}

func TestABadValueNullsOnlyItself(t *testing.T) {
	s := overREST(t)
	s.on("Get", harness.JSON(`{"id":"1","count":"private","wide":2147483648,"half":1.5,"flag":{},"colour":"MAUVE","sizes":[1,[],3],"tags":"a"}`))
	g := s.start(`
		type Query { item: Item @read(Get) }
		enum Colour { RED }
		type Item { id: ID  count: Int  wide: Int  half: Int  flag: Boolean  colour: Colour  sizes: [Int]  tags: [String] }`)

	at := func(path string) string { return `{"path":["item",` + path + `],` + badResponse[1:] }
	r := g.Query(t, `{ item { id count wide half flag colour sizes tags } }`)
	r.Want(`{"item":{"id":"1","count":null,"wide":null,"half":null,"flag":null,"colour":null,"sizes":[1,null,3],"tags":null}}`,
		at(`"count"`), at(`"wide"`), at(`"half"`), at(`"flag"`), at(`"colour"`), at(`"sizes",1`), at(`"tags"`))
	wantLacks(t, r.Body, "private")
}

func TestNullForANonNullField(t *testing.T) {
	overBoth(t, func(t *testing.T, s *service) {
		s.on("Get", harness.JSON(`{"id":"1"}`))
		g := s.start(`type Query { item: Item @read(Get) }  type Item { id: ID  name: String! }`)
		g.Query(t, `{ item { id name } }`).Want(`{"item":null}`, `{"path":["item","name"],`+badResponse[1:])
	})
}
