package e2e_test

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/breakwater-graphql/breakwater/e2e/harness"
)

const (
	partsByPath = "multipart/mixed;deferSpec=20220824, application/json"
	partsByID   = "multipart/mixed;incrementalSpec=v0.2, application/json"
	deferBerth  = `{ ship { id ... @defer(label: "later") { berth } } }`
)

func TestDeferDoesNotWaitForASlowUpstream(t *testing.T) {
	t.Parallel()
	h := startHarbour(t, "")
	for accept, want := range map[string][3]string{
		partsByPath: {
			"deferSpec=20220824",
			`{"data":{"ship":{"id":"a"}},"hasNext":true}`,
			`{"incremental":[{"data":{"berth":"north"},"path":["ship"],"label":"later"}],"hasNext":false}`,
		},
		partsByID: {
			"incrementalSpec=v0.2",
			`{"data":{"ship":{"id":"a"}},"pending":[{"id":"0","path":["ship"],"label":"later"}],"hasNext":true}`,
			`{"incremental":[{"id":"0","data":{"berth":"north"}}],"completed":[{"id":"0"}],"hasNext":false}`,
		},
	} {
		release := make(chan struct{})
		h.berths.Handle("/berth/a", harness.Func(func(call harness.Call) harness.Reply {
			select {
			case <-release:
			case <-call.Done:
			}
			return harness.JSON(`"north"`)
		}))
		parts := h.Stream(t, accept, deferBerth)
		wantEqual(t, "Content-Type", parts.Header.Get("Content-Type"), `multipart/mixed; boundary="-"; `+want[0])
		parts.WantPart(want[1])
		close(release)
		parts.WantPart(want[2])
		wantEqual(t, "the end", parts.Rest(), "-----\r\n")
	}
}

func TestDeferIsWholeForAClientThatCannotStream(t *testing.T) {
	t.Parallel()
	h := startHarbour(t, "")
	const whole = `{"ship":{"id":"a","berth":"north"}}`
	for _, accept := range []string{"", "*/*", "application/json", "multipart/mixed;incrementalSpec=v9, application/json", "multipart/mixed;q=0"} {
		h.Query(t, deferBerth, "Accept", accept).Want(whole)
	}
	h.Query(t, `{ ship { id ... @defer(if: false) { berth } } }`, "Accept", partsByID).Want(whole)
}

func TestDeferredFailuresCarryTheFacts(t *testing.T) {
	t.Parallel()
	h := startHarbour(t, "")
	const homeDown = `{"path":["ship","home"],` + berthsDown + `}`
	for _, c := range []struct{ accept, query, want, failure string }{
		{partsByPath, `{ ship { id ... @defer { dues } } }`, `"incremental":[{"data":{"dues":null},"path":["ship"]}]`, `{"path":["ship","dues"],` + berthsDown + `}`},
		{partsByPath, `{ ship { id ... @defer { home } } }`, `"incremental":[{"data":null,"path":["ship"]}]`, homeDown},
		{partsByID, `{ ship { id ... @defer { home } } }`, `"completed":[{"id":"0"}]`, homeDown},
		{
			partsByID, `mutation { launch { id ... @defer { dues } } }`, `"incremental":[{"id":"0","data":{"dues":null}}],"completed":[{"id":"0"}]`,
			`{"path":["launch","dues"],"code":"UNAVAILABLE","retryable":false,"applied":true}`,
		},
	} {
		parts := h.Stream(t, c.accept, c.query)
		wantEqual(t, "errors in the first part", len(parts.Part().Errors), 0)
		parts.WantPart(`{`+c.want+`,"hasNext":false}`, c.failure)
	}
}

func TestDeferredFieldsEndAtTheRequestTimeout(t *testing.T) {
	t.Parallel()
	h := startHarbour(t, "limits: {request_timeout: 300ms}")
	h.fleet.Handle("/ship", harness.Hang())
	parts := h.Stream(t, partsByPath, `{ ... @defer { ship { id } } }`)
	parts.WantPart(`{"data":{},"hasNext":true}`)
	parts.WantPart(`{"incremental":[{"data":{"ship":null},"path":[]}],"hasNext":false}`, `{"code":"DEADLINE_EXCEEDED"}`)
}

func TestDeferredListItemsShareABatch(t *testing.T) {
	t.Parallel()
	h := startHarbour(t, "")
	h.berths.Handle("/dues", harness.JSON(`{"a":1,"b":2}`))
	parts := h.Stream(t, partsByPath, `{ ships { id ... @defer { dues } } }`)
	parts.WantPart(`{"data":{"ships":[{"id":"a"},{"id":"b"}]},"hasNext":true}`)
	parts.WantPart(`{"incremental":[{"data":{"dues":1},"path":["ships",0]},{"data":{"dues":2},"path":["ships",1]}],"hasNext":false}`)
	wantEqual(t, "the call", h.berths.TakeCalls(t, 1)[0].Target, "/dues?ids=a&ids=b")
}

func TestDeferredPartsShareTheResponseSize(t *testing.T) {
	t.Parallel()
	h := startHarbour(t, "limits: {response_size: 256KiB}")
	h.fleet.Handle("/ship", harness.JSON(`{"note":"`+strings.Repeat("n", 100<<10)+`"}`))
	var fragments strings.Builder
	for i := range 20 {
		fmt.Fprintf(&fragments, "... @defer { n%d: note } ", i)
	}
	all := h.Stream(t, partsByID, "{ ship { "+fragments.String()+"} }").Rest()
	if len(all) > 256<<10 || !strings.Contains(all, "limits.response_size") || !strings.Contains(all, `"hasNext":false`) {
		t.Errorf("got %d bytes, which end in %s", len(all), all[max(len(all)-500, 0):])
	}
}

func TestOnError(t *testing.T) {
	t.Parallel()
	h := startHarbour(t, "")
	const query, failure = `{ ship { id home } ships { id } }`, `{"path":["ship","home"],` + berthsDown + `}`
	post := func(onError string, headers ...string) *harness.Response {
		header := harness.Header(append(headers, "Content-Type", "application/json")...)
		return h.Do(t, http.MethodPost, "/graphql", header, fmt.Sprintf(`{"query":%q,"onError":%s}`, query, onError))
	}
	socket := h.Socket(t, "{}")
	for onError, data := range map[string]string{
		"PROPAGATE": `{"ship":null,"ships":[{"id":"a"},{"id":"b"}]}`,
		"NULL":      `{"ship":{"id":"a","home":null},"ships":[{"id":"a"},{"id":"b"}]}`,
		"HALT":      `null`,
	} {
		post(`"`+onError+`"`).Want(data, failure)
		h.Do(t, http.MethodGet, "/graphql?onError="+onError+"&query="+url.QueryEscape(query), nil, "").Want(data, failure)
		socket.Send(fmt.Sprintf(`{"type":"subscribe","id":"1","payload":{"query":%q,"onError":%q}}`, query, onError))
		wantContains(t, socket.Receive("next", "1"), `"data":`+data)
		socket.Receive("complete", "1")
	}
	post("null").Want(`{"ship":null,"ships":[{"id":"a"},{"id":"b"}]}`, failure)
	for _, bad := range []string{`"null"`, `1`, `{}`} {
		post(bad).WantRefusal(http.StatusOK, `{"code":"BAD_REQUEST"}`)
	}

	h.fleet.Handle("/ships", harness.Hang())
	post(`"HALT"`).Want(`null`, failure)
}
