//go:build interop

package interop

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/breakwater-graphql/breakwater/e2e/harness"
)

// python is the one that make installs services/requirements.txt for.
const python = "../../bin/venv/bin/python"

func startService(t *testing.T, program string, args ...string) *harness.Process {
	t.Helper()
	cmd := exec.Command(program, args...)
	cmd.Dir = "services"
	// In development, Express puts the stack in its error page.
	cmd.Env = append(os.Environ(), "OTEL_SDK_DISABLED=true", "PYTHONDONTWRITEBYTECODE=1", "NODE_ENV=development")
	return harness.StartProcess(t, cmd)
}

// wantUnsaid checks that nothing of the service's own words reached the client.
func wantUnsaid(t *testing.T, answer *harness.Response, words ...string) {
	t.Helper()
	for _, word := range words {
		if strings.Contains(answer.Body, word) {
			t.Errorf("the client was told %q: %s", word, answer.Body)
		}
	}
}

func TestFastAPI(t *testing.T) {
	t.Parallel()
	service := startService(t, python, "orders.py")
	g := harness.Start(t, harness.Project{
		Config: fmt.Sprintf(`upstreams:
  orders:
    url: http://%s
    names: snake_case
    policy: {timeout: 10s}
    errors: {message: detail, violations: {select: detail, field: loc, message: msg}}`, service.Address()),
		Schema: `
			type Query {
			  order(id: ID!): Order @rest(upstream: "orders", path: "/orders/{$args.id}")
			  orders(first: Int!): [Order] @rest(upstream: "orders", path: "/orders", query: {pageSize: "$args.first"})
			}
			type Mutation { place(input: OrderInput!): Order @rest(upstream: "orders", method: POST, path: "/orders", body: "$args.input") }
			type Order { customerId: ID }
			input OrderInput { customerId: ID  orderLines: [LineInput!] }
			input LineInput { unitCount: Int }`,
	})

	g.Query(t, `mutation { place(input: {customerId: "c-1", orderLines: [{unitCount: 1}]}) { customerId } }`).Want(`{"place":{"customerId":"c-1"}}`)
	g.Query(t, `mutation { place(input: {orderLines: [{unitCount: 1}, {unitCount: 0}]}) { customerId } }`).
		Want(`{"place":null}`, `{"category":"INVALID_ARGUMENT","outcomeUnknown":null,"violations":[
			{"field":"input.customerId","message":"Field required"},
			{"field":"input.orderLines[1].unitCount","message":"Input should be greater than 0"}]}`)
	g.Query(t, `{ orders(first: 101) { customerId } }`).
		Want(`{"orders":null}`, `{"violations":[{"field":"first","message":"Input should be less than or equal to 100"}]}`)
	g.Query(t, `{ order(id: "o-9") { customerId } }`).Want(`{"order":null}`, `{"category":"NOT_FOUND","message":"There is no order o-9."}`)

	answer := g.Query(t, `{ orders(first: 1) { customerId } }`)
	answer.Want(`{"orders":null}`, `{"upstream":"orders","code":"INTERNAL"}`)
	wantUnsaid(t, answer, "SELECT", "db.internal", "RuntimeError", "Internal Server Error")
	service.Await("its traceback", func() bool { return strings.Contains(service.Log(), "db.internal") })
}

func TestPythonGRPC(t *testing.T) {
	t.Parallel()
	g := harness.Start(t, harness.Project{
		Config: fmt.Sprintf(`upstreams: {library: {url: "grpc://%s", protos: [library.proto], policy: {timeout: 10s}}}`,
			startService(t, python, "library.py").Address()),
		Files: map[string]string{"library.proto": readFile(t, "services/library.proto")},
		Schema: `
			type Query {
			  book(name: ID!): Book @grpc(upstream: "library", method: "library.Library/GetBook")
			  books(names: [ID!]!): [Book] @grpc(upstream: "library", method: "library.Library/BatchGetBooks", request: {names: "$keys"},
			    select: "books", batch: {key: "$args.names", itemKey: "name"}, nullOn: [NOT_FOUND, PERMISSION_DENIED])
			}
			type Mutation {
			  update(input: BookInput!): Book @grpc(upstream: "library", method: "library.Library/UpdateBook",
			    request: {book: "$args.input", updateMask: "$mask.args.input"})
			}
			type Book { title: String  onLoan: Boolean }
			input BookInput { name: ID!  title: String  onLoan: Boolean  pageCount: Int }`,
	})

	answer := g.Query(t, `{
		found: book(name: "books/1") { title }
		missing: book(name: "books/9") { title }
		locked: book(name: "books/locked") { title }
		offsite: book(name: "books/offsite") { title }
		torn: book(name: "books/torn") { title }
	}`)
	answer.Want(`{"found":{"title":"Volume 1"},"missing":null,"locked":null,"offsite":null,"torn":null}`,
		`{"path":["missing"],"code":"NO_SUCH_BOOK","category":"NOT_FOUND","domain":"library","message":"There is no such book."}`,
		`{"path":["locked"],"code":"PERMISSION_DENIED"}`,
		`{"path":["offsite"],"code":"CLOSED","category":"UNAVAILABLE","retryable":true,"retryAfter":30}`,
		`{"path":["torn"],"code":"UNKNOWN"}`)
	wantUnsaid(t, answer, "vault-7", "readers_only", "Exception")

	g.Query(t, `{ books(names: ["books/2", "books/9", "books/locked", "books/1"]) { title } }`).
		Want(`{"books":[{"title":"Volume 2"},{"title":"Volume 1"}]}`)

	g.Query(t, `mutation { update(input: {name: "books/1", onLoan: false}) { title onLoan } }`).Want(`{"update":{"title":"Volume 1","onLoan":false}}`)
	g.Query(t, `mutation { update(input: {name: "books/1", pageCount: -1}) { title } }`).
		Want(`{"update":null}`, `{"violations":[{"field":"input.pageCount","message":"must not be negative"}]}`)
}

func TestExpress(t *testing.T) {
	t.Parallel()
	g := harness.Start(t, harness.Project{
		Config: fmt.Sprintf(`upstreams:
  accounts:
    url: http://%s
    policy: {timeout: 10s}
    cookies: {forward: [connect.sid]}
    headers: {return: [set-cookie]}`, startService(t, "node", "../dist/services/accounts.js").Address()),
		Schema: `
			type Query {
			  me: Me @rest(upstream: "accounts", path: "/me")
			  broken: Me @rest(upstream: "accounts", path: "/broken")
			}
			type Mutation {
			  login(user: String!, password: String!): Boolean @rest(upstream: "accounts", method: POST, path: "/login", body: "$args")
			  logout: Boolean @rest(upstream: "accounts", method: POST, path: "/logout")
			}
			type Me { user: String  cookies: String }`,
	})
	const signedOut = `{"code":"UNAUTHENTICATED"}`
	cookieOf := func(answer *harness.Response) *http.Cookie {
		t.Helper()
		cookie, err := http.ParseSetCookie(answer.Header.Get("Set-Cookie"))
		if err != nil {
			t.Fatalf("no cookie came back: %v", err)
		}
		return cookie
	}

	g.Query(t, `mutation { login(user: "user-1", password: "wrong") }`).Want(`{"login":null}`, signedOut)
	login := g.Query(t, `mutation { login(user: "user-1", password: "right") }`)
	login.Want(`{"login":true}`)
	session := "connect.sid=" + cookieOf(login).Value
	g.Query(t, `{ me { user } }`).Want(`{"me":null}`, signedOut)

	answer := g.Query(t, `{ me { user cookies } broken { user } }`, "Cookie", "ads=1; "+session)
	answer.Want(fmt.Sprintf(`{"me":{"user":"user-1","cookies":%q},"broken":null}`, session), `{"code":"INTERNAL"}`)
	wantUnsaid(t, answer, "ledger-7", "node_modules")

	if cookie := cookieOf(g.Query(t, `mutation { logout }`, "Cookie", session)); cookie.Value != "" {
		t.Errorf("logging out left the cookie %v", cookie)
	}
	g.Query(t, `{ me { user } }`, "Cookie", session).Want(`{"me":null}`, signedOut)
}
