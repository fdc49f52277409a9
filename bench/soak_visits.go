package main

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
)

// errDegraded marks an answer that is right for a time of trouble.
var errDegraded = errors.New("the answer has errors")

// visit is one thing that a client does. n is different each time.
type visit struct {
	name string
	// share is how many of each hundred visits are of this kind.
	share int
	pay   func(ctx context.Context, g *gateway, n int) error
}

func soakVisits() []visit {
	const (
		joined     = `{order(id:"o-1"){total customer{name} lines{product{name stock}} reviews{rating}}}`
		joinedData = `{"order":{"total":42.5,"customer":{"name":"North Pier Ferries"},"lines":[{"product":{"name":"Mooring rope","stock":"*"}}],"reviews":[{"rating":5}]}}`
		input      = `input:{customerId:"c-1",address:{city:"Cork"},lines:[{sku:%q,quantity:1}]}`
		stock      = `subscription{stockChanged(sku:"compass"){remaining product{name}}}`
		stockData  = `{"stockChanged":{"remaining":"*","product":{"name":"Hand compass"}}}`
		completed  = `subscription{orderCompleted{id}}`
		orderData  = `{"orderCompleted":{"id":"*"}}`
	)
	ask := func(query, want string) func(context.Context, *gateway, int) error {
		return func(ctx context.Context, g *gateway, _ int) error { return g.expect(ctx, query, nil, want) }
	}
	faults := []string{"inventory=UNAVAILABLE", "reviews=503", "customers=drop", "orders=latency:50ms", "reviews=malformed", "customers=down", "inventory=hang"}
	return []visit{
		{"REST", 20, ask(`{product(sku:"rope"){name price}}`, `{"product":{"name":"Mooring rope","price":21.25}}`)},
		{"gRPC", 12, ask(`{customer(id:"c-2"){name tier}}`, `{"customer":{"name":"Slipway Repairs","tier":"STANDARD"}}`)},
		{"joined", 14, ask(joined, joinedData)},
		{"GraphQL upstream", 8, ask(`{relayed(id:"o-4"){total city}}`, `{"relayed":{"total":104.7,"city":"Gdańsk"}}`)},
		{"entities", 6, ask(`{_entities(representations:[{__typename:"Customer",id:"c-2"},{__typename:"Product",sku:"rope"}]){...on Customer{tier} ...on Product{price}}}`,
			`{"_entities":[{"tier":"STANDARD"},{"price":21.25}]}`)},
		{"defer", 5, func(ctx context.Context, g *gateway, _ int) error { return g.expectDeferred(ctx) }},
		{"new document", 10, func(ctx context.Context, g *gateway, n int) error {
			const fields = 200 // enough to fill the cache of plans between reloads
			aliases := generate(fields, func(i int) string { return fmt.Sprintf("n%d_%d", n, i) })
			return g.expect(ctx, fmt.Sprintf(`query Q%d{product(sku:"rope"){%s:sku}}`, n, strings.Join(aliases, ":sku ")), nil,
				`{"product":{"`+strings.Join(aliases, `":"rope","`)+`":"rope"}}`)
		}},
		{"mutation", 4, ask(fmt.Sprintf(`mutation{placeOrder(`+input+`){total}}`, "rope"), `{"placeOrder":{"total":21.25}}`)},
		{"publish", 1, ask(fmt.Sprintf(`mutation{submitOrder(`+input+`){id}}`, "rope"), `{"submitOrder":{"id":"*"}}`)},
		{"poison", 1, ask(`mutation{poison}`, `{"poison":true}`)},
		{"injected fault", 6, func(ctx context.Context, g *gateway, n int) error {
			return g.expect(ctx, joined, http.Header{"X-Fault": {faults[n%len(faults)] + ";percent=70"}}, joinedData)
		}},
		{"hang up", 5, func(ctx context.Context, g *gateway, n int) error {
			ctx, hangUp := context.WithTimeout(ctx, time.Duration(n%7+1)*300*time.Microsecond)
			defer hangUp()
			if err := g.expect(ctx, joined, nil, joinedData); ctx.Err() == nil {
				return err
			}
			return nil
		}},
		{"gRPC stream over SSE", 3, func(ctx context.Context, g *gateway, _ int) error { return g.followEvents(ctx, stock, stockData) }},
		{"gRPC stream over WebSocket", 3, func(ctx context.Context, g *gateway, n int) error { return g.followSocket(ctx, stock, stockData, n) }},
		{"topic over SSE", 1, func(ctx context.Context, g *gateway, _ int) error { return g.followEvents(ctx, completed, orderData) }},
		{"topic over WebSocket", 1, func(ctx context.Context, g *gateway, n int) error {
			return g.followSocket(ctx, completed, orderData, n)
		}},
	}
}

func (g *gateway) expect(ctx context.Context, query string, header http.Header, want string) error {
	answer, err := g.postWith(ctx, requestBody(query), header)
	if err != nil {
		return err
	}
	return judge(answer, want)
}

func (g *gateway) expectDeferred(ctx context.Context) error {
	parts, err := g.postWith(ctx, requestBody(`{order(id:"o-1"){city ...@defer{reviews{rating}}}}`), http.Header{"Accept": {"multipart/mixed"}})
	switch {
	case err != nil:
		return err
	case bytes.Contains(parts, []byte(`"errors":`)):
		return errDegraded
	}
	for _, want := range []string{`{"order":{"city":"Bergen"}}`, `{"reviews":[{"rating":5}]}`, `"hasNext":false`} {
		if !bytes.Contains(parts, []byte(want)) {
			return fmt.Errorf("found no %s in %s", want, parts)
		}
	}
	return nil
}

// eventsWanted is how many a subscriber takes before it leaves.
const eventsWanted = 2

func (g *gateway) followEvents(ctx context.Context, query, want string) error {
	response, err := g.send(ctx, requestBody(query), http.Header{"Accept": {"text/event-stream"}})
	if err != nil {
		return err
	}
	defer response.Body.Close()
	lines := bufio.NewScanner(response.Body)
	for events := 0; lines.Scan(); {
		if event, found := bytes.CutPrefix(lines.Bytes(), []byte("data: {")); found {
			events++
			if err := judge(append([]byte("{"), event...), want); err != nil || events == eventsWanted {
				return err
			}
		}
	}
	if err := lines.Err(); err != nil {
		return err
	}
	return errDegraded // A reload ended it.
}

// followSocket leaves politely if n is even, and drops the connection if not.
func (g *gateway) followSocket(ctx context.Context, query, want string, n int) error {
	socket, _, err := websocket.Dial(ctx, g.url, &websocket.DialOptions{Subprotocols: []string{"graphql-transport-ws"}}) //nolint:bodyclose // The socket owns it.
	if err != nil {
		return err
	}
	defer func() { _ = socket.CloseNow() }() // It may be closed already.
	err = wsjson.Write(ctx, socket, object{"type": "connection_init"})
	for events := 0; err == nil && events < eventsWanted; {
		var message struct {
			Type    string
			Payload json.RawMessage
		}
		err = wsjson.Read(ctx, socket, &message)
		switch message.Type {
		case "connection_ack":
			err = wsjson.Write(ctx, socket, object{"type": "subscribe", "id": "1", "payload": object{"query": query}})
		case "next":
			events, err = events+1, judge(message.Payload, want)
		case "error":
			err = judge(toJSON(object{"errors": message.Payload}), want)
		}
	}
	if websocket.CloseStatus(err) == websocket.StatusServiceRestart {
		return errDegraded
	}
	if err == nil && n%2 == 0 {
		_ = socket.Close(websocket.StatusNormalClosure, "") // A reload may have come first.
	}
	return err
}

// judge allows data to lack a part of want only if an error excuses it. In want, "*" is any value.
func judge(answer []byte, want string) error {
	var got struct {
		Data   any
		Errors []struct{ Extensions struct{ Code string } }
	}
	var wanted any
	if err := errors.Join(json.Unmarshal(answer, &got), json.Unmarshal([]byte(want), &wanted)); err != nil {
		return fmt.Errorf("%w in %s", err, answer)
	}
	if !fits(got.Data, wanted, len(got.Errors) > 0) {
		return fmt.Errorf("got %s, want the data %s", answer, want)
	}
	for _, e := range got.Errors {
		if e.Extensions.Code == "" {
			return fmt.Errorf("an error has no code in %s", answer)
		}
	}
	if len(got.Errors) > 0 {
		return errDegraded
	}
	return nil
}

func fits(got, want any, mayBeNull bool) bool {
	switch got := got.(type) {
	case nil:
		return mayBeNull
	case object:
		want, _ := want.(object)
		return maps.EqualFunc(got, want, func(g, w any) bool { return fits(g, w, mayBeNull) })
	case []any:
		want, _ := want.([]any)
		return slices.EqualFunc(got, want, func(g, w any) bool { return fits(g, w, mayBeNull) })
	}
	return want == "*" || got == want
}
